"""Finds a comment's line again after the work has changed, or admits that it cannot."""

from collections.abc import Iterator, Mapping
from typing import TypedDict

from grader.model.files import digest

_LONGEST = 300  # characters that are kept of a line


class Anchor(TypedDict):
    file: str
    line: int
    version: str  # a hash of the file
    context: list[str]  # the class and method that it is in, the line above, itself, the line below
    needs: int  # how many of those two neighbours told it from every other line; 0 if none did


ANCHOR_SHAPE = {"file": str, "line": int, "version": str, "context": (str,) * 4, "needs": int}


def anchor_at(file: str, source: str, line: int) -> Anchor:
    """Return the anchor of a line."""
    context = dict(_contexts(source)).get(line, [""] * 4)
    needs = next((n for n in (1, 2) if _alike(source, context, n) == [line]), 0)
    return {
        "file": file,
        "line": line,
        "version": _version(source),
        "context": context,
        "needs": needs,
    }


def locate(anchor: Anchor, files: Mapping[str, str]) -> tuple[str, int] | None:
    """Return where the line is now, if that is certain."""
    names = [anchor["file"]] if anchor["file"] in files else list(files)  # it may have been renamed
    places = [
        (name, anchor["line"]) for name in names if _version(files[name]) == anchor["version"]
    ]
    if not places and anchor["needs"]:
        context, needs = anchor["context"], anchor["needs"]
        places = [(name, line) for name in names for line in _alike(files[name], context, needs)]
    return places[0] if len(places) == 1 else None


def _version(source: str) -> str:
    return digest(source)[:16]


def _alike(source: str, context: list[str], needs: int) -> list[int]:
    within, above, text, below = context
    return [
        line
        for line, other in _contexts(source)
        if other[::2] == [within, text] and (other[1] == above) + (other[3] == below) >= needs
    ]


def _contexts(source: str) -> Iterator[tuple[int, list[str]]]:
    lines = [
        (number, len(text) - len(text.lstrip()), text.strip()[:_LONGEST])
        for number, text in enumerate(source.expandtabs(4).split("\n"), 1)
        if text.strip()
    ]
    texts = ["", *(text for _, _, text in lines), ""]
    outer: list[tuple[int, str]] = []
    for at, (number, indent, text) in enumerate(lines):
        if any(map(str.isalnum, text)):  # a lone brace opens nothing of its own
            outer = [heading for heading in outer if heading[0] < indent]
            outer.append((indent, text))
        within = " ".join(heading for depth, heading in outer[:2] if depth < indent)
        yield number, [within, *texts[at : at + 3]]
