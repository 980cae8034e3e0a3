"""Tells the lines that were handed out from the student's own."""

import posixpath
from collections.abc import Mapping
from difflib import SequenceMatcher


def starter_lines(file: str, lines: list[str], handed_out: Mapping[str, str]) -> set[int]:
    """Return the indexes of those that are in the file of the same name, or else the most alike."""
    own = [line.strip() for line in lines]
    others = {
        name: [line.strip() for line in text.split("\n")] for name, text in handed_out.items()
    }

    def likeness(name: str) -> tuple[bool, float]:
        same_name = posixpath.basename(name) == posixpath.basename(file)
        return same_name, len(set(own) & set(others[name])) / len(set(others[name]))

    nearest = others[max(others, key=likeness)] if others else []
    blocks = SequenceMatcher(None, own, nearest, autojunk=False).get_matching_blocks()
    return {at for start, _, length in blocks for at in range(start, start + length)}
