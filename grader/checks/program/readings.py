"""The ways in which a run's output may be read, since its prompts need not count."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from grader.checks.program.terminal import Piece

_ASKS = re.compile(r"[:?>]\W*$")


def printed(pieces: list[Piece], keeps: Callable[[str], bool] = lambda prompt: True) -> str:
    """Return the output with those prompts that are kept."""
    return "".join(
        text for sort, text in pieces if sort == "output" or (sort == "prompt" and keeps(text))
    )


def without_prompts(pieces: list[Piece]) -> str:
    return printed(pieces, lambda prompt: False)


def without_lines_before_reads(pieces: list[Piece]) -> str:
    """Return what would count, had each whole line just before a read been a prompt."""
    return "".join(
        text[: text.rfind("\n", 0, -1) + 1] if following.sort == "input" else text
        for (sort, text), following in pairwise([*pieces, Piece("output", "")])
        if sort == "output"
    )


def with_input(pieces: list[Piece]) -> str:
    """Return all that a terminal would show."""
    return "".join(text for _, text in pieces)


def answer_in(pieces: list[Piece], source: str) -> str:
    """Return what a solution prints that others must print too.

    It may print results with no line end between its reads. Those differ from prompts, which ask
    for something or are written out in its source.
    """
    return printed(pieces, lambda text: not (_ASKS.search(text) or _is_written(text, source)))


def readings(pieces: list[Piece], may_show_input: bool) -> Iterator[str]:
    """Yield each text that could stand for the run, the likeliest first."""
    yield without_prompts(pieces)
    if any(sort == "prompt" for sort, _ in pieces):
        yield printed(pieces)
        yield printed(pieces, lambda text: not _ASKS.search(text))
        yield "".join(
            text + ("\n" if sort == "prompt" else "") for sort, text in pieces if sort != "input"
        )
        if may_show_input and without_prompts(pieces).strip():
            yield with_input(pieces)


def _is_written(text: str, source: str) -> bool:
    words = re.findall(r"[^\W\d]+(?: [^\W\d]+)*", text)
    return not text.strip() or (bool(words) and all(phrase in source for phrase in words))
