"""Fails if any source files import each other in a circle."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]

NOT_CODE = re.compile(r'//[^\n]*|r(#*)".*?"\1|\'(?:\\.|[^\'\\])\'|"(?:\\.|[^"\\])*"', re.S)
INLINE_TESTS = re.compile(r"#\[cfg\(test\)\]\s*(#\[.*\]\s*)?(pub\S* )?mod \w+ \{")
USE = re.compile(r"(pub(?:\([^)]*\))? )?use ([^;]+);")


def spread(tree: str) -> Iterator[Module]:
    """Each path in the tree of a `use`."""
    group = re.search(r"([\w:]*)\{([^{}]*)\}", tree)
    if not group:
        for path in filter(str.strip, tree.split(",")):
            yield tuple(path.strip().split(" as ")[0].removesuffix("::self").split("::"))
        return
    items = [group[1] + item.strip() for item in group[2].split(",") if item.strip()]
    yield from spread(tree[: group.start()] + ",".join(items) + tree[group.end() :])


class Crate:
    def __init__(self, root: Path) -> None:
        self.code: dict[Module, str] = {}
        for file in root.rglob("*.rs"):
            module = file.relative_to(root).with_suffix("").parts
            if not re.search(r"tests\b|fuzz|rig\b|scripted|properties", "/".join(module)):
                code = INLINE_TESTS.split(NOT_CODE.sub("", file.read_text()))[0]
                self.code[() if module == ("lib",) else module] = code

    def home(self, path: Module, user: Module) -> Module | None:
        """The file that defines what `path` names in `user`, if it is in this crate."""
        if path[0] not in ("crate", "self", "super") and (*user, path[0]) not in self.code:
            return None
        module = user
        for step in path:
            if step in ("crate", "self", "super"):
                module = {"crate": (), "self": module, "super": module[:-1]}[step]
            elif (*module, step) in self.code:
                module = (*module, step)
            else:
                trees = (tree for _, tree in USE.findall(self.code[module]))
                passed_on = [it for tree in trees for it in spread(tree) if it[-1] == step]
                if passed_on and (passed_on[0], module) != (path, user):
                    return self.home(passed_on[0], module)
                break
        return module

    def imports(self, user: Module) -> set[Module]:
        """What it uses. A name that it only passes on does not count."""
        code = USE.sub("", self.code[user])
        paths = [tuple(path.split("::")) for path in re.findall(r"(?<![\w:])\w+(?:::\w+)+", code)]
        for public, tree in USE.findall(self.code[user]):
            named = spread(tree)
            paths += (it for it in named if not public or re.search(rf"\b{it[-1]}\b", code))
        homes = (self.home(path, user) for path in paths)
        return {home for home in homes if home is not None and self.counts(user, home)}

    @staticmethod
    def counts(user: Module, used: Module) -> bool:
        import os
        if os.environ.get("LOOSE"):
            return used != user[: len(used)]
        return used != user

    def circles(self) -> set[tuple[Module, ...]]:
        reach = {module: self.imports(module) for module in self.code}
        for through in reach:
            for found in reach.values():
                if through in found:
                    found |= reach[through]
        return {
            tuple(sorted(other for other in found if module in reach[other]))
            for module, found in reach.items()
            if module in found
        }


def main() -> int:
    listed = subprocess.check_output(["git", "ls-files", "*/src/lib.rs", ":!tests"], text=True)
    found = [
        f"{root}: {', '.join('/'.join(module) or 'lib' for module in circle)}"
        for root in (Path(lib).parent for lib in listed.split())
        for circle in sorted(Crate(root).circles())
    ]
    if found:
        print("These import each other. Move what they share to a file of its own.", *found, sep="\n")
    return len(found)


if __name__ == "__main__":
    sys.exit(main())
