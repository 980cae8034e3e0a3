"""The calls of one run, as a student reads them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from grader.model.text import one_line
from grader.model.values import shown

_FIRST, _LAST = 4, 16  # calls that are shown of a long run
_MOST_PRINTED = 5  # lines, under one call


@dataclass(slots=True)
class Call:
    """One round trip: a call of the student's code, or the answer to one of theirs."""

    name: str
    arguments: list[Any]
    step: int  # how long the walk was
    is_callback: bool = False
    answer: Any = None
    ended: tuple[str, Any] | None = None  # the call of the student's code that then returned this

    def written(self, language: str) -> str:
        """Return it as a student of that language would write it."""
        return f"{self.name}({shown(self.arguments, language)[1:].removesuffix(']')})"


def transcript(
    calls: Sequence[Call], printed: list[tuple[int, str]], language: str, in_full: bool
) -> Iterator[str]:
    """Yield a line for each call, with what was printed in it. A long run loses its middle."""
    texts: dict[int, str] = defaultdict(str)
    for number, text in printed:
        texts[number] += text
    is_long = len(calls) >= _FIRST + _LAST + 2
    left_out = range(_FIRST, len(calls) - _LAST) if is_long and not in_full else range(0)
    for at, call in enumerate(calls):
        if at in left_out:
            if at == _FIRST:
                yield f"      ... {len(left_out):,} more calls ..."
            continue
        name, result = call.ended or ("", None)
        line = call.written(language)
        answer = call.answer if call.is_callback else result
        line += "" if answer is None else f" -> {shown(answer, language)}"
        yield f"{at + 1:>4}  {'  your code called ' if call.is_callback else ''}{line}"
        for text in texts[at + 1].splitlines()[: None if in_full else _MOST_PRINTED]:
            yield f"        | {one_line(text, 160)}"
        if call.is_callback and call.ended:
            yield f"      {name} returned {shown(result, language)}"
