"""Scores that a person has set in `overrides.yaml`, by hand or with `override`. They are marks."""

from collections.abc import Mapping
from pathlib import Path

from grader.course.logs import Mark
from grader.model.files import digest, write_whole
from grader.model.node import Node
from grader.model.results import Header
from grader.model.text import one_line
from grader.model.yaml_file import dump_yaml, parse_yaml, yaml_text

FORMAT = 1
_EMPTY = f"format: {FORMAT}\noverrides:\n"
_KEYS = ("student", "item", "score", "author", "reason", "submission")
_ADDED_KEYS = ("out_of", "bonus", "replaces", "absent", "time")


class Maxima:
    """What an override that has no `out_of` was out of: the maximum when it was first applied."""

    def __init__(self, header: Header, earlier: Header, applied: Mapping[str, float]) -> None:
        self.header, self._earlier, self._applied = header, earlier, applied

    def of(self, id: str, item: str | None, score: float) -> float:
        then, now = (
            header["item_points"].get(item, -1) if item else header["max_score"]
            for header in (self._earlier, self.header)
        )
        return self._applied.get(id, then if score <= then else now)


def _text(path: Path) -> str:
    return (yaml_text(path) if path.exists() else "").rstrip() or _EMPTY


def read_overrides(path: Path, maxima: Maxima) -> list[Mark]:
    """Return the overrides, in their order."""
    return _parse(parse_yaml(_text(path), path), maxima)


def _parse(root: Node, maxima: Maxima) -> list[Mark]:
    root.require_format(FORMAT)
    marks: list[Mark] = []
    for node in root.only("format", "overrides").get("overrides", []).sequence():
        marks.append(mark := _mark(node.only(*_KEYS, *_ADDED_KEYS), maxima))
        mark["time"] = max(one["time"] for one in marks[-2:])  # further down is later
    return marks


def _mark(node: Node, maxima: Maxima) -> Mark:
    item = node["item"].choice(maxima.header["item_points"]) if "item" in node else None
    for key in ("author", "reason"):
        if not node[key].text().strip():
            raise node[key].error("this is empty. A changed grade must say who and why.")
    score = node["score"].number()
    said = (node.get(key, "").text() for key in ("student", "item", "author", "reason", "time"))
    id = digest(*said, str(score))[:16]
    out_of = node["out_of"].number() if "out_of" in node else maxima.of(id, item, score)
    if score > out_of and not node.get("bonus", "false").flag():
        raise node["score"].error(f"this must be from 0 to {out_of}, unless you add `bonus: true`.")
    mark: Mark = {
        "id": id,
        "kind": "score",
        "student": node["student"].text(),
        "author": one_line(node["author"].text().strip()),
        "time": node.get("time", "").text(),
        "submission": node.get("submission", "").text(),
        "score": score,
        "out_of": out_of,
        "text": one_line(node["reason"].text().strip(), 2000),
        "replaces": [other.text() for other in node.get("replaces", []).sequence()],
        "absent": node.get("absent", "false").flag(),
        "last_word": "out_of" not in node,  # as in the first release, whose grades must not move
    }
    if item:
        mark["item"] = item
    return mark


def append_override(path: Path, maxima: Maxima, entry: Mapping[str, object]) -> None:
    """Add an entry, keeping the file's comments. Nothing is written unless the whole is valid."""
    old = _text(path).rstrip()
    items = [line for line in old.split("\n") if line.lstrip().startswith("- ")]
    indent = items[0][: items[0].index("-")] if items else "  "
    new = "".join(f"{indent}{line}\n" for line in dump_yaml([dict(entry)]).splitlines())
    text = f"{old.removesuffix(' []')}\n{new}"
    _parse(parse_yaml(text, path), maxima)
    write_whole(path, text, sync=True)
