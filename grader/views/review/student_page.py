"""The page on which a reviewer sees one student."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from grader.course.sources import HANDED_OUT
from grader.model.flags import FLAGS, LASTING
from grader.model.opinions import bearing_on
from grader.model.results import Comment, Result, Summary
from grader.scoring import accepted_repair
from grader.views.by_hand import comment_place
from grader.views.code_view import repair_lead, repair_text
from grader.views.feedback_page import items_with_rows
from grader.views.findings import adjustments, score_line
from grader.views.highlighting import highlighted
from grader.views.page import page
from grader.views.replays import Replays
from grader.views.review.actions import ticks_shown
from grader.views.review.desk import Desk
from grader.views.review.queues import MISTAKE, menu, queues_of
from grader.views.similarity.found import current_ids, is_outdated
from grader.views.starter_lines import starter_lines

_MOST_LINES = 5000  # of one student that are shown
_MOST_OFFERED = 200  # earlier comments
_NAME_OTHERS = {"identical", "same-name", "unmatched"}  # flags whose reasons do


class Line(NamedTuple):
    code: str  # HTML
    style: str
    suspects: list[str]  # the items that it is a suspect in
    repairs: list[tuple[str, str]]  # the words on an item, and the edits that mend it
    comments: list[Comment]


def student_page(desk: Desk, student: Summary | None, queue: str, said: str = "") -> str:
    """Return the page. With no student, it says that the queue is done."""
    own_part, header = desk.own_part, desk.course.header
    members = [one["number"] for one in own_part if queue in queues_of(one)]
    everyone = desk.in_the_class(queue) if queue.startswith(MISTAKE) else []
    values: dict[str, Any] = {
        **{"desk": desk, "header": header, "student": student, "said": said, "queue": queue},
        **{"members": members, "menu": menu(own_part, queue)},
        "everyone": [desk.name(one["id"]) for one in everyone],
        "warnings": [] if desk.hide_names else desk.course.warnings,
    }
    if desk.hide_names:
        values["everyone"].sort(key=lambda name: (len(name), name))  # the order would tell
    if student:
        values |= _of_the_student(desk, student)
    return page("review.html", "replay.js", "review.js", **values)


def _of_the_student(desk: Desk, student: Summary) -> dict[str, Any]:
    course, id = desk.course, student["id"]
    header, result, mask = course.header, course.result(id), desk.mask([id])
    decisions, sources = course.standing(id), course.folder.sources
    source = sources.code(student["hash"])
    return {
        **{"result": result, "total": score_line(result), "mask": mask},
        "replays": _replays(desk, result, mask),
        "notes": [
            *result["notes"],
            *adjustments(header, result),
            *([] if desk.hide_names else result["remarks"]),
        ],
        "without_code": source is None and bool(result["items"]),
        "files": list(_files(result, source or {}, sources.code(HANDED_OUT) or {}, mask)),
        "loose": [(c, comment_place(c)) for c in result["comments"] if "line" not in c],
        "offered": _offered(desk),
        "items": items_with_rows(result),
        "usual_item": _usual_item(result),
        "seen": " ".join(
            one["id"] for item in (None, *student["scores"]) for one in bearing_on(item, decisions)
        ),
        "ticked": {
            (item, tick.get("deduction"))
            for item in header["manual"]
            for tick in ticks_shown(item, decisions, student["hash"], desk.author)
            if tick["kind"] != "choice"
        },
        "repairs": {
            item["id"]: accepted_repair(item, header.get("slip_costs", 0))
            for item in result["items"]
            if item["repair"]
        },
        "flags": [
            (flag, FLAGS.get(flag, flag), result["reasons"].get(flag, "") if told else "")
            for flag in result["flags"]
            for told in [not (desk.hide_names and flag in _NAME_OTHERS)]
        ],
        "lasting": LASTING,
        "pairs": [
            (rank, pair, desk.name(ids[ids[0] == id]))
            for rank, pair in enumerate(desk.found["pairs"] if desk.found else [], 1)
            if id in (ids := current_ids(pair, course)) and not is_outdated(pair, course)
        ][:3],
    }


def _usual_item(result: Result) -> str:
    """Return the item that a score is for unless another is chosen. No decision changes which."""
    ranked = sorted(
        result["items"],
        key=lambda item: (not item.get("manual"), item["graded"] >= item["max_score"]),
    )
    return ranked[0]["id"] if ranked else ""


def _offered(desk: Desk) -> list[str]:
    """Return earlier comments, the most used first. With names hidden, none that has one."""
    comments = [one for one in reversed(desk.course.all) if one["kind"] == "comment"]
    whose = {one["text"]: one["student"] for one in comments}
    texts = [
        text for text, _ in Counter(one["text"] for one in comments).most_common(_MOST_OFFERED)
    ]
    return [text for text in texts if desk.mask([whose[text]])(text) == text]


def _replays(desk: Desk, result: Result, mask: Callable[[str], str]) -> dict[str, object]:
    replays = Replays(desk.course.header)
    replays.add_all(result)
    for walk in replays.walks:
        walk["failure"] = walk["failure"] and mask(walk["failure"])
        walk["printed"] = [(step, mask(text)) for step, text in walk["printed"]]
    return replays.data()


def _files(
    result: Result, source: dict[str, str], handed_out: dict[str, str], mask: Callable[[str], str]
) -> Iterator[tuple[int, str, list[Line] | None]]:
    """Yield each file's number and name, with its lines unless it is just as it was handed out."""
    room = _MOST_LINES
    for number, (file, text) in enumerate(source.items()):
        commented = any(comment.get("file") == file for comment in result["comments"])
        if text in handed_out.values() and not commented and file not in result.get("code", {}):
            yield number, mask(file), None
            continue
        shown = text.rstrip().split("\n")[: max(room, 1)]
        room -= len(shown)
        given = starter_lines(file, shown, handed_out)
        lines = [
            Line(code, " given" if at in given else "", [], [], [])
            for at, code in enumerate(highlighted(file, "\n".join(shown), mask))
        ]
        _annotate(file, lines, result)
        cut = (
            f" (the first {len(shown):,} lines)" if text.rstrip().count("\n") >= len(shown) else ""
        )
        yield number, mask(file) + cut, lines


def _annotate(file: str, lines: list[Line], result: Result) -> None:
    def line_at(place: Any) -> Line:
        here = place.get("file") == file and place.get("line", 0) <= len(lines)
        return lines[place["line"] - 1] if here else Line("", "", [], [], [])

    for item in result["items"]:
        for suspect in item["suspects"][: item["edits"] or None]:
            line_at(suspect).suspects.append(item["id"])
        if item["repair"]:
            line_at(item["repair"]).repairs.append((repair_lead(item), repair_text(item)))
    for comment in result["comments"]:
        line_at(comment).comments.append(comment)
