"""A run as text, one step at a time."""

from collections.abc import Iterator

from grader.model.compass import COMPASS
from grader.model.results import Board, CaseRun
from grader.views.figure import coordinates, draw, places
from grader.views.transcript import details_of

_RECENT = 5  # steps listed under a frame


def step_lines(board: Board | None, run: CaseRun, first: int, last: int) -> Iterator[str]:
    """Yield a line for each step after `first`, with what the student printed during it."""
    walk = run.get("walk", "")
    printed: dict[int, str] = {}
    for step, text in run.get("printed", []):
        step = min(step, len(walk) + 1) if walk else 0
        printed[step] = printed.get(step, "") + text
    visited = places(board, walk[:last]) if board else []
    for step in range(first + 1 if first else 0, last + 1 + (last == len(walk))):
        label = ""
        if board and 0 < step <= last:
            here, there = (coordinates(board, visited[at]) for at in (step - 1, step))
            outcome = f"to {there}" if here != there else "into the wall"
            label = f"{step:>4}  {here} {COMPASS[walk[step - 1]].name} {outcome}"
        for line in printed.get(step, "").splitlines() or ([""] if label else []):
            yield f"{label:<34} | {line}" if line else label
            label = ""


def frame(board: Board, run: CaseRun, step: int) -> str:
    """Return the board after a step, above the last few steps."""
    walk = run.get("walk", "")
    lines = list(step_lines(board, run, max(0, step - _RECENT), step))[-2 * _RECENT :]
    title = f"{run['case']}: step {step} of {len(walk)}"
    return "\n".join([title, draw(board, walk[:step], walker=True), "", *lines])


def ending(board: Board | None, run: CaseRun) -> str:
    """Return the board as the run left it, and the verdict."""
    walk = run.get("walk", "")
    figure = draw(board, walk, run.get("wrong") if walk else None, bool(walk)) if board else ""
    verdict = run.get("failure") or run.get("flaw")
    if not verdict:
        verdict = "Nothing went wrong."
        if board and walk:
            arrived = list(places(board, walk)[-1]) == board["exit"]
            end = "It reached the exit in" if arrived else "It had not reached an exit after"
            verdict += f" {end} {len(walk)} steps."
    return "\n".join(filter(None, [f"\n{run['case']}:", figure, f"\n{verdict}", details_of(run)]))
