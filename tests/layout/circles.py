"""Fails if any source files import each other in a circle."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]

NOT_CODE = re.compile(
    r'//[^\n]*|r(#*)".*?"\1|\'(?:\\.|[^\'\\])\'|"(?:\\.|[^"\\])*"', re.DOTALL
)
INLINE_TESTS = re.compile(r"#\[cfg\(test\)\]\s*(#\[.*\]\s*)?(pub\S* )?mod \w+ \{")
USE = re.compile(r"(pub(?:\([^)]*\))? )?use ([^;]+);")


def spread(tree: str) -> Iterator[Module]:
    """Each path in the tree of a `use`."""
    group = re.search(r"([\w:]*)\{([^{}]*)\}", tree)
    if not group:
        for path in filter(str.strip, tree.split(",")):
            yield tuple(
                path.strip().split(" as ")[0].removesuffix("::self").split("::")
            )
        return
    items = [group[1] + item.strip() for item in group[2].split(",") if item.strip()]
    yield from spread(tree[: group.start()] + ",".join(items) + tree[group.end() :])


class Crate:
    def __init__(self, root: Path) -> None:
        self.code: dict[Module, str] = {}
        for file in root.rglob("*.rs"):
            module = file.relative_to(root).with_suffix("").parts
            if not re.search(
                r"tests\b|fuzz|rig\b|scripted|properties", "/".join(module)
            ):
                code = INLINE_TESTS.split(NOT_CODE.sub("", file.read_text()))[0]
                self.code[() if module == ("lib",) else module] = code

    def home(self, path: Module, user: Module) -> Module | None:
        """The file that defines what `path` names in `user`, if it is in this crate."""
        if (
            path[0] not in ("crate", "self", "super")
            and (*user, path[0]) not in self.code
        ):
            return None
        module = user
        for step in path:
            if step in ("crate", "self", "super"):
                module = {"crate": (), "self": module, "super": module[:-1]}[step]
            elif (*module, step) in self.code:
                module = (*module, step)
            else:
                trees = (tree for _, tree in USE.findall(self.code[module]))
                passed_on = [
                    it for tree in trees for it in spread(tree) if it[-1] == step
                ]
                if passed_on and (passed_on[0], module) != (path, user):
                    return self.home(passed_on[0], module)
                break
        return module

    def imports(self, user: Module) -> dict[Module, str]:
        """Each file that it uses, with a name from it. One that it only passes on does not count."""
        code = USE.sub("", self.code[user])
        named = [
            path
            for public, tree in USE.findall(self.code[user])
            for path in spread(tree)
            if not public or re.search(rf"\b{re.escape(path[-1])}\b", code)
        ]
        known = {path[-1]: path for path in named}
        written = (
            path.split("::") for path in re.findall(r"(?<![\w:])\w+(?:::\w+)+", code)
        )
        paths = named + [
            (*known.get(first, (first,)), *rest) for first, *rest in written
        ]
        homes = {self.home(path, user): path[-1] for path in paths}
        # A module's files are parts of it, and may use what it defines.
        return {it: name for it, name in homes.items() if it and it != user[: len(it)]}

    def circles(self) -> Iterator[str]:
        """Each import that is part of one."""
        reach = {module: set(self.imports(module)) for module in self.code}
        for through, beyond in reach.items():
            for found in reach.values():
                if through in found:
                    found |= beyond
        for user in sorted(self.code):
            for used, name in self.imports(user).items():
                if user in reach[used]:
                    yield f"{'/'.join(user)} uses {'/'.join(used)}::{name}"


def main() -> int:
    listed = subprocess.check_output(
        ["git", "ls-files", "*/src/lib.rs", ":!tests"], text=True
    )
    found = [
        f"{root}: {step}"
        for root in (Path(lib).parent for lib in listed.split())
        for step in Crate(root).circles()
    ]
    if found:
        print(
            "These import each other. Move what they share to a file of its own.",
            *found,
            sep="\n",
        )
    return len(found)


if __name__ == "__main__":
    sys.exit(main())
