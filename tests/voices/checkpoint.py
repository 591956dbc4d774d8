"""Reads a PyTorch checkpoint without PyTorch, which takes minutes to install."""

import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any, TypeAlias
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def tensor(
    storage: Array,
    offset: int,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    *_: object,
) -> Array:
    places = np.full(shape, offset)
    for index, stride in zip(np.indices(shape, sparse=True), strides, strict=True):
        places += index * stride
    return np.asarray(storage[places])


# A pickle can call whatever it names, so it gets only these.
ALLOWED = {
    "collections.OrderedDict": OrderedDict,
    "torch._utils._rebuild_tensor_v2": tensor,
    "torch.FloatStorage": "<f4",
    "torch.LongStorage": "<i8",
}


class Reader(pickle.Unpickler):
    def __init__(self, archive: ZipFile) -> None:
        super().__init__(archive.open("archive/data.pkl"))
        self.archive = archive

    def find_class(self, module: str, name: str) -> object:
        return ALLOWED[f"{module}.{name}"]

    def persistent_load(self, storage: tuple[str, str, str, str, int]) -> Array:
        _, dtype, key, _, _ = storage
        return np.frombuffer(self.archive.read(f"archive/data/{key}"), dtype)


def read_weights(file: Path) -> dict[str, Array]:
    with ZipFile(file) as archive:
        return dict(Reader(archive).load())
