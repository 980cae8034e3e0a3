"""The page on which a reviewer sees one student."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from grader.course.folder import HANDED_OUT
from grader.model.flags import FLAGS, LASTING, reasons_of
from grader.model.results import Comment, ItemResult, Result, Summary
from grader.model.submission import name_of_line
from grader.views.by_hand import comment_place
from grader.views.code_view import repair_text
from grader.views.feedback_page import items_with_rows
from grader.views.findings import adjustments, score_line
from grader.views.highlighting import highlighted
from grader.views.page import page
from grader.views.replays import Replays
from grader.views.review.actions import repaired_score
from grader.views.review.desk import Desk, number_of
from grader.views.review.opinions import deductions_of, differ, marks_on, opinions
from grader.views.review.queues import MISTAKE, menu, queues_of
from grader.views.similarity.comparing import NO_SOURCE
from grader.views.starter_lines import starter_lines

_MOST_LINES = 5000  # of one student that are shown
_MOST_OFFERED = 200  # earlier comments
_NAME_OTHERS = {"identical", "same-name", "unmatched"}  # flags whose reasons do


class Line(NamedTuple):
    code: str  # HTML
    style: str
    suspects: list[str]  # the items that it is a suspect in
    repairs: list[tuple[str, str]]  # an item, and the edit that mends it
    comments: list[Comment]


def student_page(desk: Desk, student: Summary | None, queue: str, said: str = "") -> str:
    """Return the page. With no student, it says that the queue is done."""
    share, header = desk.share, desk.ledger.header
    members = [number_of(one) for one in share if queue in queues_of(one)]
    values: dict[str, Any] = {
        **{"desk": desk, "header": header, "student": student, "said": said, "queue": queue},
        **{"members": members, "menu": menu(share, queue), "bulk": queue.startswith(MISTAKE)},
        "warnings": desk.ledger.marks.warnings * (not desk.hide_names),
    }
    if student:
        values |= _of_the_student(desk, student)
    return page("review.html", "replay.js", "review.js", **values)


def _of_the_student(desk: Desk, student: Summary) -> dict[str, Any]:
    header, result = desk.ledger.header, desk.ledger.result(student["id"])
    marks, mask = desk.marks_of(student), desk.mask([student["id"]])
    source = desk.store.source(student["hash"])
    replays = Replays(header)
    replays.add_all(result)
    used = Counter(m["text"] for m in reversed(desk.ledger.marks.all) if m["kind"] == "comment")
    held = {item: opinions(item, marks, header) for item in (None, *student["scores"])}
    return {
        **{"result": result, "total": score_line(result), "mask": mask, "replays": replays.data()},
        "notes": [
            *result["notes"],
            *adjustments(header, result),
            *result["remarks"] * (not desk.hide_names),
        ],
        "missing": NO_SOURCE if source is None and result["items"] else "",
        "files": list(_files(result, source or {}, desk.store.source(HANDED_OUT) or {}, mask)),
        "loose": [(c, comment_place(c)) for c in result.get("comments", []) if "line" not in c],
        "offered": [text for text, _ in used.most_common(_MOST_OFFERED)],
        "items": items_with_rows(result),
        "held": held,
        "disputed": {item for item in held if differ(held[item])},
        "seen": " ".join(mark["id"] for item in held for mark in marks_on(item, marks)),
        "deductions": {item: deductions_of(item, header).values() for item in held},
        "ticked": {
            (m["item"], m.get("deduction")) for m in marks if m["kind"] in ("done", "deduction")
        },
        "repairs": {i["id"]: _offer(i, result, desk) for i in result["items"] if i.get("repair")},
        "flags": [
            (flag, FLAGS.get(flag, flag), "" if desk.hide_names and flag in _NAME_OTHERS else why)
            for flag, why in reasons_of(result).items()
        ],
        "lasting": LASTING,
        "pairs": [
            (rank, pair, desk.name(next(id for id in pair["students"] if id != student["id"])))
            for rank, pair in enumerate(desk.similar_pairs(), 1)
            if student["id"] in pair["students"]
        ][:3],
    }


def _offer(item: ItemResult, result: Result, desk: Desk) -> tuple[float, str]:
    """Return the score and the reason with which a repair is accepted."""
    repair = item["repair"]
    assert repair
    source = result.get("code", {}).get(repair["file"], "")
    where = name_of_line(posixpath.basename(repair["file"]), repair["line"], source)
    return repaired_score(item, desk.ledger.header), f"One small edit, at {where}, would mend this."


def _files(
    result: Result, source: dict[str, str], handed_out: dict[str, str], mask: Callable[[str], str]
) -> Iterator[tuple[int, str, list[Line] | None]]:
    """Yield each file's number and name, with its lines unless it is just as it was handed out."""
    room = _MOST_LINES
    for number, (file, text) in enumerate(source.items()):
        commented = any(comment.get("file") == file for comment in result.get("comments", []))
        if text in handed_out.values() and not commented and file not in result.get("code", {}):
            yield number, mask(file), None
            continue
        shown = text.rstrip().split("\n")[: max(room, 1)]
        room -= len(shown)
        given = starter_lines(file, shown, handed_out)
        lines = [
            Line(code, " given" * (at in given), [], [], [])
            for at, code in enumerate(highlighted(file, "\n".join(shown), mask))
        ]
        _annotate(file, lines, result)
        cut = f" (the first {len(shown):,} lines)" * (text.rstrip().count("\n") >= len(shown))
        yield number, mask(file) + cut, lines


def _annotate(file: str, lines: list[Line], result: Result) -> None:
    def line_at(place: Any) -> Line:
        here = place.get("file") == file and place.get("line", 0) <= len(lines)
        return lines[place["line"] - 1] if here else Line("", "", [], [], [])

    for item in result["items"]:
        for suspect in item.get("suspects", [])[: 1 if item.get("repair") else None]:
            line_at(suspect).suspects.append(item["id"])
        if item.get("repair"):
            line_at(item["repair"]).repairs.append((item["id"], repair_text(item)))
    for comment in result.get("comments", []):
        line_at(comment).comments.append(comment)
