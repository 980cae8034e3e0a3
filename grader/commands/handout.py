"""Fills a handout in from the rubric, so that the two cannot disagree."""

import re

from grader.model.assignment import Assignment

_FIELD = re.compile(r"\{\{rubric: *([\w.-]+)\}\}")


def filled(text: str, assignment: Assignment) -> str:
    """Return the Markdown with each `{{rubric: item.check.option}}` replaced.

    A paragraph that names what the rubric no longer has is left out; so is a heading's section.
    """
    kept, in_dropped_section = [], False
    for paragraph in text.split("\n\n"):
        gone = any(_value(name, assignment) is None for name in _FIELD.findall(paragraph))
        if paragraph.startswith("#"):
            in_dropped_section = gone
        if not (gone or in_dropped_section):
            kept.append(_FIELD.sub(lambda found: str(_value(found[1], assignment)), paragraph))
    return "\n\n".join(kept).rstrip("\n") + "\n"


def _value(name: str, assignment: Assignment) -> str | None:
    item_id, check_id, option = [*name.split("."), "", ""][:3]
    item = assignment.rubric["items"].get(item_id)
    if not (item and check_id):
        return f"`{item_id}`" if item else None
    if check_id not in item.get("checks", {}):
        return None
    value = (item.get("defaults", {}) | item["checks"][check_id]).get(option)
    if option == "gate":
        percent = float(str(value or "0").rstrip("% "))
        return (
            None
            if not percent
            else "earns nothing"
            if percent == 100
            else f"loses {percent:g}% of its points"
        )
    return None if value is None else str(value)
