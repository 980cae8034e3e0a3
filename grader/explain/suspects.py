"""Ranks the student's lines by how likely each is to hold the mistake."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import sqrt

from grader.model.code import Line
from grader.model.editing import Editor, Function, Statement

MOST_SUSPECTS = 3
Ran = Mapping[Line, int]  # how often each line of a call ran; the latest is last
_MOST_FOLLOWED = 200  # statements of one call


def suspicions(
    editor: Editor, wrong: Ran, earlier: Iterable[Ran], right: Iterable[Ran], printer: Line | None
) -> dict[Line, float]:
    """Return a suspicion from 0 to 1 for the first line of each statement of the failed case.

    One is most suspect if it ran in the wrong call and in few others, and helped to make that
    call's result. `earlier` are the case's other calls, which may have left bad state, and `right`
    those of cases that passed. If the result is a line of output, `printer` has printed it.
    """
    earlier = list(earlier)
    elsewhere = Counter(line for call in (*earlier, *right) for line in call)
    before = {line for call in earlier for line in call}
    suspicion = {
        (function.file, one.line): 0.1 / sqrt(1 + elsewhere[function.file, one.line])
        for function, one in editor.statements_on(before)
    }
    distances = _distances_from_result(editor, wrong, printer)
    for function, one in editor.statements_on(wrong):
        at = function.file, one.line
        rare = (0.45 if at in distances or not printer else 0.1) / sqrt(1 + elsewhere[at])
        makes = 0.3 / (1 + 0.2 * distances[at]) if at in distances else 0
        suspicion[at] = 0.2 + (rare + makes) * (0.95 if one.decides else 1 if one.computes else 0.6)
    return suspicion


def _distances_from_result(editor: Editor, ran: Ran, printer: Line | None) -> dict[Line, int]:
    """Follow the values back from the printer, or else from the call's last statement.

    Any decision may have chosen that statement, but only those round a printer's chain bear on it.
    """
    order = {line: place for place, line in enumerate(ran)}
    all_ran = sorted(
        editor.statements_on(ran), key=lambda pair: -order.get((pair[0].file, pair[1].line), -1)
    )[:_MOST_FOLLOWED]

    def feeds(giver: tuple[Function, Statement], taker: tuple[Function, Statement]) -> bool:
        if giver[1].decides and (not printer or giver[0] is taker[0]):
            holds = giver[1].line < taker[1].line <= giver[1].ends
            if holds or not printer:
                return True
        repeats = ran.get((giver[0].file, giver[1].line), 0) > 1
        in_time = giver[0] is not taker[0] or giver[1].line < taker[1].line or repeats
        return in_time and not giver[1].sets.isdisjoint(taker[1].uses)

    distances: dict[Line, int] = {}
    file, line = printer or ("", 0)
    prints = [(f, one) for f, one in all_ran if f.file == file and one.line <= line <= one.last]
    reached, distance = prints[:1] or all_ran[:1], 0
    while reached:
        distances |= {(function.file, one.line): distance for function, one in reached}
        left = (pair for pair in all_ran if (pair[0].file, pair[1].line) not in distances)
        reached = [p for p in left if any(feeds(p, taker) for taker in reached)]
        distance += 1
    return distances


def ranked(
    named: Iterable[Line], gains: Mapping[Line, int], suspicion: Mapping[Line, float]
) -> list[Line]:
    """Return the lines that are named, then those where an edit helped most, then the suspect."""
    rest = sorted(
        {**gains, **suspicion}, key=lambda at: (-gains.get(at, -1), -suspicion.get(at, 0))
    )
    return list(dict.fromkeys([*named, *rest]))[:MOST_SUSPECTS]


def interleaved(rankings: Iterable[Sequence[Line]]) -> list[Line]:
    """Return the likeliest line of each cause, then the next likeliest, up to the limit."""
    rankings = list(rankings)
    lines = (own[at] for at in range(MOST_SUSPECTS) for own in rankings if at < len(own))
    return list(dict.fromkeys(lines))[:MOST_SUSPECTS]
