"""Scores that a person has set, in `overrides.yaml` beside the results."""

from collections.abc import Mapping
from pathlib import Path

from grader.core.errors import suggest
from grader.core.files import read_bytes, write_whole
from grader.core.node import Node
from grader.core.results import Adjustment, Header
from grader.core.text import decode, one_line
from grader.core.yaml_file import MAX_BYTES, dump_yaml, parse_yaml

FORMAT = 1
HASH_LENGTH = 12
_EMPTY = f"format: {FORMAT}\noverrides:\n"

Overrides = dict[str, list[Adjustment]]  # by student


def _text(path: Path) -> str:
    return (decode(read_bytes(path, MAX_BYTES)) if path.exists() else "").rstrip() or _EMPTY


def read_overrides(path: Path, header: Header) -> Overrides:
    """Return the overrides. Of two for one score, the later stands."""
    return _parse(parse_yaml(_text(path), path), header)


def _parse(root: Node, header: Header) -> Overrides:
    root.require_format(FORMAT)
    points = header["item_points"]
    latest: dict[str, dict[str | None, Adjustment]] = {}
    for node in root.only("format", "overrides").get("overrides", []).sequence():
        node.only("student", "item", "score", "author", "reason", "submission")
        item = node["item"].choice(points) if "item" in node else None
        for key in ("author", "reason"):
            if not node[key].text().strip():
                raise node[key].error("this is empty. A changed grade must say who and why.")
        latest.setdefault(node["student"].text(), {})[item] = {
            "item": item,
            "score": node["score"].number(0, points[item] if item else header["max_score"]),
            "author": one_line(node["author"].text().strip()),
            "reason": one_line(node["reason"].text().strip(), 2000),
            "submission": node.get("submission", "").text(),
        }
    return {student: list(changes.values()) for student, changes in latest.items()}


def append_override(path: Path, header: Header, entry: Mapping[str, object]) -> None:
    """Add an entry, keeping the file's comments. Nothing is written unless the whole is valid."""
    old = _text(path).rstrip()
    items = [line for line in old.split("\n") if line.lstrip().startswith("- ")]
    indent = items[0][: items[0].index("-")] if items else "  "
    new = "".join(f"{indent}{line}\n" for line in dump_yaml([dict(entry)]).splitlines())
    text = f"{old.removesuffix(' []')}\n{new}"
    _parse(parse_yaml(text, path), header)
    write_whole(path, text, sync=True)


def orphans(overrides: Overrides, ids: list[str]) -> list[str]:
    """Return a warning for each override whose student is not in the class."""
    known = set(overrides).intersection(ids)
    return [
        f"overrides.yaml names '{one_line(id)}', who has no submission. {suggest(id, ids)}"
        for id in overrides
        if id not in known
    ]
