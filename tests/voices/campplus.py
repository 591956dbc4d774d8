"""Writes a CAM++ checkpoint as ONNX, with the inputs and outputs of sherpa-onnx's file.

Usage: campplus.py CHECKPOINT OUTPUT
"""

import sys
from pathlib import Path

import numpy as np
import onnx
from checkpoint import Array, read_weights
from onnx import TensorProto, helper, numpy_helper

# The layers and the dilation of each dense block.
BLOCKS = [(12, 1), (24, 2), (16, 2)]
# The frames that share one local context.
SEGMENT = 100


class Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weights: dict[str, Array]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str, **attributes: int | list[int]) -> str:
        name = f"{operator}_{len(self.nodes)}"
        node = helper.make_node(operator, inputs, [name], name, **attributes)
        self.nodes.append(node)
        return name

    def constant(self, value: Array) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def statistics(self, layer: str) -> list[Array]:
        """A batch norm's scale, shift, mean and variance. The last lacks the first two."""
        mean = self.weights[f"{layer}.running_mean"]
        scale = self.weights.get(f"{layer}.weight", np.ones_like(mean))
        shift = self.weights.get(f"{layer}.bias", np.zeros_like(mean))
        return [scale, shift, mean, self.weights[f"{layer}.running_var"]]

    def normalize(self, x: str, layer: str) -> str:
        statistics = map(self.constant, self.statistics(f"{layer}.batchnorm"))
        return self.add("BatchNormalization", x, *statistics)

    def convolve(
        self, x: str, layer: str, norm: str = "", stride: int = 1, dilation: int = 1
    ) -> str:
        """The batch norm that follows is folded in, as PyTorch's exporter does."""
        weight = self.weights[f"{layer}.weight"]
        bias = self.weights.get(f"{layer}.bias", np.zeros(len(weight), np.float32))
        if norm:
            scale, shift, mean, variance = self.statistics(norm)
            gain = scale / np.sqrt(variance + 1e-5)
            weight, bias = (weight.T * gain).T, (bias - mean) * gain + shift
        kernel = list(weight.shape[2:])
        return self.add(
            "Conv",
            x,
            self.constant(weight),
            self.constant(bias),
            kernel_shape=kernel,
            pads=[size // 2 * dilation for size in kernel] * 2,
            strides=[stride, 1][: len(kernel)],
            dilations=[dilation] * len(kernel),
        )

    def relu(self, x: str) -> str:
        return self.add("Relu", x)

    def mean(self, x: str) -> str:
        return self.add("ReduceMean", x, axes=[2])

    def frames(self, x: str) -> str:
        return self.add("Gather", self.add("Shape", x), self.integers(2))


def residual(g: Graph, x: str, layer: str, stride: int) -> str:
    y = g.relu(g.convolve(x, f"{layer}.conv1", f"{layer}.bn1", stride))
    y = g.convolve(y, f"{layer}.conv2", f"{layer}.bn2")
    if stride > 1:
        x = g.convolve(x, f"{layer}.shortcut.0", f"{layer}.shortcut.1", stride)
    return g.relu(g.add("Add", x, y))


def head(g: Graph, x: str) -> str:
    x = g.add("Unsqueeze", g.add("Transpose", x, perm=[0, 2, 1]), g.integers(1))
    x = g.relu(g.convolve(x, "head.conv1", "head.bn1"))
    for layer in ["head.layer1", "head.layer2"]:
        x = residual(g, residual(g, x, f"{layer}.0", 2), f"{layer}.1", 1)
    x = g.relu(g.convolve(x, "head.conv2", "head.bn2", 2))
    return g.add("Reshape", x, g.integers(0, 320, -1))


def segment_means(g: Graph, x: str) -> str:
    """For each frame, the mean of its segment."""
    y = g.add("AveragePool", x, kernel_shape=[SEGMENT], strides=[SEGMENT], ceil_mode=1)
    y = g.add("Unsqueeze", y, g.integers(3))
    y = g.add("Expand", y, g.integers(1, 1, 1, SEGMENT))
    y = g.add("Reshape", y, g.integers(0, 0, -1))
    return g.add("Slice", y, g.integers(0), g.frames(x), g.integers(2))


def dense_layer(g: Graph, x: str, layer: str, dilation: int) -> str:
    y = g.relu(g.normalize(x, f"{layer}.nonlinear1"))
    y = g.relu(g.convolve(y, f"{layer}.linear1", f"{layer}.nonlinear2.batchnorm"))
    mask = g.add("Add", g.mean(y), segment_means(g, y))
    mask = g.relu(g.convolve(mask, f"{layer}.cam_layer.linear1"))
    mask = g.add("Sigmoid", g.convolve(mask, f"{layer}.cam_layer.linear2"))
    y = g.convolve(y, f"{layer}.cam_layer.linear_local", dilation=dilation)
    return g.add("Concat", x, g.add("Mul", y, mask), axis=1)


def mean_and_deviation(g: Graph, x: str) -> str:
    mean = g.mean(x)
    offset = g.add("Sub", x, mean)
    count = g.add("Cast", g.frames(x), to=TensorProto.FLOAT)
    total = g.add("Mul", g.mean(g.add("Mul", offset, offset)), count)
    one_less = g.add("Sub", count, g.constant(np.ones(1, np.float32)))
    return g.add("Concat", mean, g.add("Sqrt", g.add("Div", total, one_less)), axis=1)


def network(g: Graph, x: str) -> str:
    first = "xvector.tdnn"
    x = head(g, x)
    x = g.relu(g.convolve(x, f"{first}.linear", f"{first}.nonlinear.batchnorm", 2))
    for block, (layers, dilation) in enumerate(BLOCKS, 1):
        for layer in range(1, layers + 1):
            x = dense_layer(g, x, f"xvector.block{block}.tdnnd{layer}", dilation)
        x = g.relu(g.normalize(x, f"xvector.transit{block}.nonlinear"))
        x = g.convolve(x, f"xvector.transit{block}.linear")
    x = mean_and_deviation(g, g.relu(g.normalize(x, "xvector.out_nonlinear")))
    # senko's network ends in a ReLU. The makers' does not, and makes fewer errors.
    x = g.convolve(x, "xvector.dense.linear", "xvector.dense.nonlinear.batchnorm")
    return g.add("Squeeze", x, g.integers(2))


def main(checkpoint: Path, output: Path) -> None:
    g = Graph(read_weights(checkpoint))
    network(g, "x")
    g.nodes[-1].output[0] = "embedding"
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, ["N", "T", 80])
    y = helper.make_tensor_value_info("embedding", TensorProto.FLOAT, ["N", 192])
    graph = helper.make_graph(g.nodes, "campplus", [x], [y], g.constants)
    opsets = [helper.make_opsetid("", 13)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=7)
    onnx.checker.check_model(model)
    onnx.save(model, output)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
