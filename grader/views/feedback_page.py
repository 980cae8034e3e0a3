"""One student's feedback page: scores, diagnoses and a replay of every public walk."""

from typing import NamedTuple

from grader.model.results import CheckResult, Comment, Header, ItemResult, Result
from grader.views.by_hand import comment_place, decisions, item_points, lead_of
from grader.views.code_view import CodeView, code_view, repair_lead
from grader.views.findings import (
    Finding,
    adjustments,
    check_name,
    findings,
    reasons,
    revealed,
    score_line,
    steps,
    tests_of,
    without_name,
)
from grader.views.highlighting import excerpt
from grader.views.page import page
from grader.views.replays import Replays
from grader.views.transcript import details_of

CheckRow = tuple[CheckResult, str, list[tuple[str, str]], str]  # with its reason, tests and steps


class Card(NamedTuple):
    lead: str
    finding: Finding
    details: str
    view: CodeView | None
    code: str
    repair_lead: str
    walk: int | None  # the number of its replay
    command: str


def feedback_page(header: Header, result: Result) -> str:
    replays = Replays(header)
    cards = [_card(header, one, at, replays) for at, one in enumerate(findings(result))]
    hidden = [_revealed(header, finding, replays) for finding in revealed(result)]
    replays.add_all(result)
    return page(
        "feedback.html",
        "replay.js",
        header=header,
        result=result,
        total=score_line(result),
        items=items_with_rows(result),
        decisions=decisions(result),
        comments=[(c, comment_place(c), _commented(c)) for c in result["comments"]],
        cards=cards,
        revealed=hidden,
        notes=result["notes"] + adjustments(header, result),
        replays=replays.data(),
    )


def items_with_rows(result: Result) -> list[tuple[ItemResult, str, list[CheckRow]]]:
    """Return each item with its points, and a row for each of its checks."""
    shown = reasons(result)
    return [
        (
            item,
            item_points(item),
            [(c, shown[check_name(item, c)], tests_of(c), steps(c)) for c in item["checks"]],
        )
        for item in result["items"]
    ]


def _card(header: Header, finding: Finding, number: int, replays: Replays) -> Card:
    result, item, check = finding.result, finding.item, finding.check
    view = code_view(result, item, check)
    return Card(
        lead_of(result, number, finding.is_extra),
        finding,
        _details(finding),
        view,
        excerpt(view.file, view.source, view.numbers, view.suspect, view.ran) if view else "",
        repair_lead(item),
        _walk(header, finding, replays),
        finding.replay(header),
    )


def _revealed(header: Header, finding: Finding, replays: Replays) -> tuple[object, ...]:
    """Return its check's name, its run, what went wrong, its details and its replay."""
    run = finding.run
    assert run
    return finding.name, run, without_name(run), _details(finding), _walk(header, finding, replays)


def _details(finding: Finding) -> str:
    """Return the further lines on its run. A program's transcript is set as a table instead."""
    run = finding.run
    return details_of(run) if run and not run.get("transcript") else ""


def _walk(header: Header, finding: Finding, replays: Replays) -> int | None:
    """Return the number of its replay, if there is something to see."""
    run = finding.run
    return replays.add(finding.item, finding.check, run) if run and finding.figure(header) else None


def _commented(comment: Comment) -> str:
    if not ("line" in comment and "code" in comment):
        return ""
    line, code = comment["line"], comment["code"]
    source = "\n" * (line - len(code)) + "\n".join(code)
    return excerpt(comment["file"], source, range(line - len(code) + 1, line + 1), line)
