"""Fails if the top-level modules of a crate use each other in a cycle. `make lint` runs it.

The arguments are the crates' `src` folders, and the default is all of the workspace's.
"""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

NOT_CODE = re.compile(r"""//[^\n]*|\br#".*?"#|\br"[^"]*"|"(?:\\.|[^"\\])*"|'\\?.'""", re.DOTALL)
INLINE_TESTS = re.compile(r"^#\[cfg\(test\)\]\nmod \w+ \{.*?^\}", re.DOTALL | re.MULTILINE)
INNERMOST_GROUP = re.compile(r"((?:\w+::)+)\{([^{}]*)\}")


def paths_in(file: Path) -> Iterator[list[str]]:
    """Each path in a file's code, with `a::{b, c}` read as `a::b` and `a::c`."""
    code = INLINE_TESTS.sub("", NOT_CODE.sub("", file.read_text(encoding="utf-8")))
    while group := INNERMOST_GROUP.search(code):
        expanded = ",".join(group[1] + item.strip() for item in group[2].split(","))
        code = code.replace(group[0], expanded)
    for path in re.findall(r"\w+(?:::\w+)+", code):
        yield path.removeprefix("self::").split("::")


def uses(source: Path) -> dict[str, set[str]]:
    """The other top-level modules that each one uses, directly or through the root's exports."""
    modules = {entry.stem for entry in source.iterdir()} - {"lib", "main", "tests"}
    exports = [path for path in paths_in(source / "lib.rs") if path[0] in modules]
    home = {path[-1]: path[0] for path in exports} | {name: name for name in modules}
    graph: dict[str, set[str]] = {name: set() for name in sorted(modules)}
    for file in source.rglob("*.rs"):
        place = [part for part in file.relative_to(source).with_suffix("").parts if part != "mod"]
        if place[0] not in modules or "tests" in place:
            continue
        for path in paths_in(file):
            for root in (["crate"], ["super"] * len(place)):
                name = path[len(root)] if path[:-1][: len(root)] == root else None
                if name in home and home[name] != place[0]:
                    graph[place[0]].add(home[name])
    return graph


def main() -> int:
    root = Path(__file__).resolve().parent.parent
    everything = [root / "src", root / "python/src", *sorted(root.glob("crates/*/src"))]
    status = 0
    for source in [Path(argument) for argument in sys.argv[1:]] or everything:
        try:
            TopologicalSorter(uses(source)).prepare()
        except CycleError as error:
            cycle = " -> ".join(reversed(error.args[1]))
            print(f"error: the modules of {source} form a cycle: {cycle}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
