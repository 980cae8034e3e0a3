"""The words for what people have added to a result. Every report puts them first."""

import textwrap

from grader.model.results import Adjustment, Comment, ItemResult, Result, is_unmarked
from grader.model.text import one_line
from grader.views.code_view import numbered


def decisions(result: Result) -> list[str]:
    """Return each score that a person has set, and each deduction."""
    lines = [
        f"{change['author']} set {change['item'] or 'the final score'} to {change['score']}"
        f"{_beside_the_checks(change)}: {change['reason']}"
        for change in result["overrides"]
    ]
    if any(change.get("disputed") for change in result["overrides"]):
        lines.append("Your markers have yet to agree, so this score is not final.")
    for item in result["items"]:
        if item.get("marked_earlier") and item["score"] < item["max_score"]:
            lines.append(f"{item['title']} was marked before your work changed.")
        lines += [
            f"{item['title']}, {one['points']} off: {one['text']}"
            for one in item.get("deductions", [])
        ]
    return lines


def _beside_the_checks(change: Adjustment) -> str:
    if "checks_give" not in change:
        return ""
    return f", for your earlier work (the checks now give {change['checks_give']})"


def comment_place(comment: Comment) -> str:
    """Return what a comment is about, or "" if it is about the whole work."""
    if "line" in comment:
        return f"At {comment['where']}:"
    if "code" in comment:
        return f"On a line that has changed since ({one_line(comment['code'][-1].strip(), 80)}):"
    return f"On {comment['item']}:" if "item" in comment else ""


def as_text(result: Result) -> list[str]:
    """Return a paragraph for each decision and comment."""
    paragraphs = [_filled(line) for line in decisions(result)]
    for comment in result["comments"]:
        code = comment.get("code", []) if "line" in comment else []
        last = comment.get("line", 0)
        lines = [
            numbered(at, text, at == last) for at, text in enumerate(code, last - len(code) + 1)
        ]
        said = _filled(f"{comment['author']}: {comment['text']}")
        paragraphs.append("\n".join(filter(None, [comment_place(comment), *lines, said])))
    return paragraphs


def _filled(text: str) -> str:
    return "\n".join(textwrap.fill(line, 98, break_on_hyphens=False) for line in text.split("\n"))


def lead_of(result: Result, number: int, is_extra: bool) -> str:
    """Return the heading of a cause. Once a person has set a score, it gives no orders."""
    if is_extra:
        return "For extra credit"
    if result["overrides"]:
        return "They also found" if number else "What the checks found"
    return "Then" if number else "Fix this first"


def item_points(item: ItemResult) -> str:
    """Return an item's score out of its maximum."""
    return f"{'?' if is_unmarked(item) else item['score']}/{item['max_score']}"
