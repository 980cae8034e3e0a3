"""From what the checks gave to the final score: people's marks and lateness, in their order."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from grader.course.logs import Mark, standing
from grader.model.anchors import locate
from grader.model.files import digest
from grader.model.flags import AWAITING, CONFLICT, LASTING, Flag, add_flags, reasons_of
from grader.model.points import percent_of, total
from grader.model.results import Adjustment, Comment, Header, ItemResult, Result
from grader.model.submission import name_of_line
from grader.model.text import clean, one_line, plural
from grader.views.by_hand import is_unmarked
from grader.views.review.opinions import after_deductions, deductions_of, differ, marks_on, opinions

_FRESH, _STALE, _MARKS_STALE = "override", "override-stale", "marks-stale"
_OWN_FLAGS = {_FRESH, _STALE, _MARKS_STALE, AWAITING, CONFLICT}
_LINES_SHOWN = 3  # of a comment: its own, and those above
Source = Callable[[str], Mapping[str, str] | None]  # gives the files of the work that has a hash


def signature(marks: Sequence[Mark]) -> str:
    """Return a hash by which it can be told whether these are the marks that a result has."""
    return digest(repr(marks))[:16] if marks else ""


def final_result(graded: Result, header: Header, marks: Sequence[Mark], source: Source) -> Result:
    """Return a copy with these marks and its late penalty applied, in place of any earlier."""
    result = graded.copy()
    kept = {flag: why for flag, why in reasons_of(graded).items() if flag not in _OWN_FLAGS}
    result["flags"], result["reasons"] = list(kept), {f: why for f, why in kept.items() if why}
    result["overrides"], result["marks"] = [], signature(marks)
    marks = [mark for mark in standing(marks) if mark["kind"] != "remove"]

    result["items"] = [_marked(item, result, header, marks) for item in graded["items"]]
    raw = total(item["score"] for item in result["items"]) if result["items"] else None
    result["raw_score"], result["penalty"] = raw, percent_of(raw or 0, result["penalty_percent"])
    result["score"] = _score_set(None, result, header, marks)
    if result["score"] is None and raw is not None:
        result["score"] = total([raw, -result["penalty"]])
        if waiting := [item["id"] for item in result["items"] if is_unmarked(item)]:
            add_flags(result, [Flag(AWAITING, f"Still to be marked: {', '.join(waiting)}.")])

    result["comments"] = list(_comments(result, marks, source))
    add_flags(result, _doubts(result, header, marks))
    result["settled"] = {
        mark["flag"]: mark["author"]
        for mark in marks
        if mark["kind"] == "settle" and _saw(mark, result) and mark["flag"] not in LASTING
    }
    result["flags"].sort()
    return result


def _saw(mark: Mark, result: Result) -> bool:
    """Return whether its author saw the work as it is now."""
    return result["hash"].startswith(mark["submission"] or "?")


def _marked(graded: ItemResult, result: Result, header: Header, marks: list[Mark]) -> ItemResult:
    item, id = graded.copy(), graded["id"]
    score, otherwise = _score_set(id, result, header, marks), graded["graded"]
    if item.get("manual"):
        offered, own = deductions_of(id, header), marks_on(id, marks)
        ticked = {mark.get("deduction") for mark in own}
        item["deductions"] = [one for name, one in offered.items() if name in ticked]
        item["marked"] = bool(own)
        otherwise = after_deductions(id, own, header) if own else 0
    item["score"] = otherwise if score is None else score
    return item


def _score_set(item: str | None, result: Result, header: Header, marks: list[Mark]) -> float | None:
    """Record the scores that people have set for an item or the total, and return the latest."""
    held = opinions(item, marks, header)
    disputed = differ(held) and not held[-1].mark.get("last_word")
    if differ(held):
        each = " and ".join(f"{one.mark['author']} gives {one.score}" for one in held)
        add_flags(result, [Flag(CONFLICT, f"For {item or 'the final score'}, {each}.")])
    latest = None
    for mark, score in held:
        if mark["kind"] == "score" or disputed:
            change: Adjustment = {
                "item": item,
                "score": score,
                "author": mark["author"],
                "reason": one_line(mark.get("text", "by the deductions."), 2000),
                "submission": mark["submission"],
                "id": mark["id"],
            }
            if "out_of" in mark:
                change["out_of"], latest = mark["out_of"], score
            if disputed:
                change["disputed"] = True
            result["overrides"].append(change)
            why = f"{mark['author']} set {item or 'the final score'} to {score}."
            add_flags(result, [Flag(_FRESH if _saw(mark, result) else _STALE, why)])
    return latest


def _comments(result: Result, marks: list[Mark], source: Source) -> Iterator[Comment]:
    """Yield the comments, and the reason of each score that a later one has hidden."""
    shown = {change["id"] for change in result["overrides"]}
    said = {(change["item"], change["reason"]) for change in result["overrides"]}
    mended = {(id, mark["author"]) for mark in marks for id in mark.get("replaces", [])}
    items = {None, *(item["id"] for item in result["items"])}
    files = (source(result["hash"]) if any("anchor" in mark for mark in marks) else None) or {}
    comments = []
    for mark in marks:
        hidden = mark["kind"] == "score" and mark["id"] not in shown and mark.get("item") in items
        if hidden and (mark["id"], mark["author"]) not in mended:
            if (mark.get("item"), mark["text"]) not in said:
                comments.append(_comment(mark, files))
        elif mark["kind"] == "comment":
            comments.append(_comment(mark, files))
    yield from sorted(comments, key=lambda one: (one.get("file", ""), one.get("line", 0)))


def _comment(mark: Mark, files: Mapping[str, str]) -> Comment:
    comment: Comment = {
        "id": mark["id"],
        "author": one_line(mark["author"]),
        "text": clean(mark["text"]),
    }
    if "item" in mark:
        comment["item"] = mark["item"]
    if "anchor" in mark:
        comment["code"] = [mark["anchor"]["context"][2]]
        if place := locate(mark["anchor"], files):
            file, line = comment["file"], comment["line"] = place
            comment["where"] = name_of_line(file, line, files[file])
            comment["code"] = files[file].split("\n")[:line][-_LINES_SHOWN:]
    return comment


def _doubts(result: Result, header: Header, marks: list[Mark]) -> Iterator[Flag]:
    """Yield a flag for marks that were made on other work, or on another rubric."""
    older = [m for m in marks if m["kind"] not in ("score", "settle") and not _saw(m, result)]
    if older:
        authors = ", ".join(sorted({mark["author"] for mark in older}))
        yield Flag(
            _MARKS_STALE, f"{plural(len(older), 'mark')} by {authors} came before the change."
        )
    if lost := [one for one in result["comments"] if "code" in one and "line" not in one]:
        yield Flag(_MARKS_STALE, f"{plural(len(lost), 'comment')} can no longer be put at a line.")
    items = {item["id"] for item in result["items"]}
    for mark in marks:
        item, deduction = mark.get("item"), mark.get("deduction")
        if item and item not in items and mark["kind"] != "comment":
            yield Flag(_MARKS_STALE, f"A mark on {item} does not count: no such item was graded.")
        elif deduction and deduction not in deductions_of(item, header):
            yield Flag(_MARKS_STALE, f"The deduction {deduction} is no longer in the rubric.")
