"""The `mazes` section of an assignment: named sets of written and generated mazes."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from grader.model import plugins
from grader.model.checks import Case, Section
from grader.model.files import read_bytes
from grader.model.hooks import hookimpl
from grader.model.node import Node
from grader.model.text import decode
from grader.model.yaml_file import MAX_BYTES, read_yaml
from grader.tasks.mazes.dig_script import read_digs, read_dug
from grader.tasks.mazes.drawings import LEGEND_KEYS, read_drawing
from grader.tasks.mazes.generators import EXITS, STARTS, generate
from grader.tasks.mazes.maze import MAX_ROOMS, START, Maze, require_within_limits

FORMAT = 1
_WRITTEN = ("drawing", "dig", "legend", "solvable")
_GENERATED = ("generate", "size", "count", "start", "exit")
_MOST_GENERATED = 200_000  # rooms for one entry


@dataclass
class _Entry:
    """One written maze, or one request for generated ones."""

    node: Node  # self-contained: any file that it named has been read into it
    names: list[str]
    hidden: bool
    written: Maze | None


class Mazes:
    """The mazes of an assignment."""

    read_digs = staticmethod(read_digs)

    def __init__(self, node: Node) -> None:
        self._sets: dict[str, list[_Entry]] = {}
        self._cases: dict[tuple[str, str | None], Case] = {}
        taken: set[str] = set()
        for name, entries in node.mapping().items():
            self._sets[name] = list(_read_set(name, entries))
            for entry in self._sets[name]:
                if clash := taken.intersection(entry.names):
                    raise entry.node.error(f"two mazes are called '{min(clash)}'. Add `name:`.")
                taken.update(entry.names)
        for name in self._sets:  # so that an impossible request is refused now
            self.cases([name], None)

    @staticmethod
    def of(node: Node, sections: Mapping[str, Any]) -> "Mazes":
        """Return the assignment's mazes, for a check that needs them."""
        if "mazes" not in sections:
            raise node.error("this check needs mazes. Add a top-level `mazes:` section.")
        mazes: Mazes = sections["mazes"]
        return mazes

    def select(self, node: Node) -> list[str]:
        """Return the names of the sets that a check lists."""
        return [entry.choice(self._sets) for entry in node.sequence()]

    def cases(self, sets: list[str], seed: str | None) -> list[Case]:
        """Return the public mazes, smallest first, and with a seed the hidden ones."""
        cases = []
        for name in dict.fromkeys(sets):
            for entry in self._sets[name]:
                for index, title in enumerate(entry.names if seed or not entry.hidden else []):
                    key = title, seed if entry.hidden else None
                    if key not in self._cases:
                        maze = entry.written or _generated(entry.node, index, f"{key[1]}/{title}")
                        sort = f"maze of the set '{name}'"
                        self._cases[key] = Case(
                            title, maze, entry.hidden, sort, maze.board, not entry.written
                        )
                    cases.append(self._cases[key])
        return sorted(cases, key=lambda case: (case.hidden, case.data.passages))

    def find(self, name_or_file: str) -> Case | None:
        """Return a public maze of any set, or else the one in a YAML or text file."""
        named = [case for case in self.cases(list(self._sets), None) if case.name == name_or_file]
        if named or not Path(name_or_file).is_file():
            return next(iter(named), None)
        maze = _written(_file_content(Path(name_or_file)))
        return Case(name_or_file, maze, board=maze.board)

    def dump(self, hidden: bool) -> object:
        return {
            name: [entry.node.plain() for entry in entries if hidden or not entry.hidden]
            for name, entries in self._sets.items()
        }


@hookimpl
def maze_grader_sections() -> Mapping[str, Callable[[Node], Section]]:
    return {"mazes": Mazes}


def _read_set(name: str, entries: Node) -> Iterator[_Entry]:
    counts = {False: 0, True: 0}
    for node in entries.sequence():
        if isinstance(node.value, str):
            node = replace(node, value={"file": node})
        node.only("name", "hidden", *(_GENERATED if "generate" in node else ("file", *_WRITTEN)))
        hidden = node.get("hidden", "false").flag()
        own = node.mapping()
        if file := own.pop("file", None):
            if not file.path().is_file():
                raise file.error(f"there is no file {file.path()}. Check the path.")
            own = {"name": replace(file, value=file.path().stem)} | own
            node = replace(node, value=_file_content(file.path()).mapping() | own)
        count = node.get("count", "1").integer(1, 500)
        stem = node.get("name", f"{name}-hidden" if hidden else name).text()
        first = 0 if "name" in node else counts[hidden]
        names = [f"{stem}-{first + index + 1}" for index in range(count)]
        counts[hidden] += 0 if "name" in node else count
        written = None if "generate" in node else _written(node)
        if not written and hidden:
            _generated(node, 0, "trial")
        yield _Entry(node, [stem] if "name" in node and count == 1 else names, hidden, written)


def _file_content(path: Path) -> Node:
    if path.suffix.lower() in (".yaml", ".yml"):
        node = read_yaml(path)
        node.require_format(FORMAT)
        node.only("format", *_WRITTEN)
        return replace(node, value={k: v for k, v in node.mapping().items() if k != "format"})
    return Node({"drawing": Node(decode(read_bytes(path, MAX_BYTES)), path, 1)}, path, 1)


def _written(node: Node) -> Maze:
    if ("drawing" in node) == ("dig" in node):
        raise node.error("a maze needs just one of `drawing`, `dig`, `file` and `generate`.")
    if "dig" in node:
        source = node["dig"]
        maze = read_dug(source)
    else:
        source, legend = node["drawing"], node.get("legend", {}).only(*LEGEND_KEYS).mapping()
        maze = read_drawing(source, {key: marks.text() for key, marks in legend.items()})
    xs, ys = zip(*maze.rooms, strict=True)
    require_within_limits(source, len(xs), (max(xs) - min(xs) + 1) * (max(ys) - min(ys) + 1))
    if maze.exit == START or not maze.passages:
        raise source.error("the start must have a door and not be the exit. Move it.")
    if node.get("solvable", "true").flag() != maze.solvable:
        if maze.solvable:
            raise node["solvable"].error("the exit can be reached. Remove this line.")
        problem = "the exit cannot be reached from the start" if maze.exit else "there is no exit"
        raise source.error(f"{problem}. Mend the maze, or add `solvable: false` if you mean it.")
    return maze


def _generated(node: Node, index: int, seed: str) -> Maze:
    families = plugins.table("generators")
    family = families[node["generate"].choice(families)]
    size = re.fullmatch(r"([1-9]\d{0,4}) ?[x\u00d7] ?([1-9]\d{0,4})", node["size"].text().strip())
    rooms = int(size[1]) * int(size[2]) if size else 0
    if not size or not 2 <= rooms <= MAX_ROOMS:
        raise node["size"].error(f"write width x height, such as 5x4: 2 to {MAX_ROOMS:,} rooms.")
    if rooms * node.get("count", "1").integer(1) > _MOST_GENERATED:
        raise node["count"].error(f"that is over {_MOST_GENERATED:,} rooms in all. Ask for fewer.")
    default = "junction" if node["generate"].text() == "hall" else "dead-end"
    starts = [start.choice(STARTS) for start in node.get("start", default).sequence()] or [default]
    start, exit = starts[index % len(starts)], node.get("exit", "far").choice(EXITS)
    maze = generate(family, (int(size[1]), int(size[2])), start, exit, seed)
    if maze is None:
        raise node.error(
            f"no maze of this family and size has `start: {start}` and `exit: {exit}`. "
            "Change one of them."
        )
    return maze
