"""The list of scores that a regrade moves."""

from collections.abc import Mapping

from grader.course.course import Course
from grader.model.results import Summary
from grader.model.text import plural
from grader.views.tables import Cell, table


def moved_scores(
    before: Mapping[str, Summary], after: Mapping[str, Summary], course: Course, verb: str
) -> str:
    """Return the table, or "" if no score moves. `course` is the class as it is after."""
    rows: list[list[Cell]] = []
    followed = set()
    for id, old in before.items():
        now = course.people.find(course.facts["former"].get(id) or id)
        if len(now) != 1 or (now[0] != id and now[0] in before):
            rows.append([id, old["score"], None, "gone"])
            continue
        followed.add(now[0])
        if why := _why_moved(old, after[now[0]]):
            renamed = f"; was {id}" if now[0] != id else ""
            rows.append([now[0], old["score"], after[now[0]]["score"], why + renamed])
    rows += [[id, None, new["score"], "new"] for id, new in after.items() if id not in followed]
    if not rows:
        return ""
    return f"{plural(len(rows), 'score')} {verb}:\n{table(rows, ['student', 'was', 'now', ''])}"


def _why_moved(old: Summary, new: Summary) -> str:
    now = {change["id"]: change["score"] for change in new["overrides"]}
    changes = [
        f"; the {change['score']} set for {change['item'] or 'the final score'} "
        + (f"is now {now[change['id']]}" if change["id"] in now else "no longer counts")
        for change in old["overrides"]
        if now.get(change["id"]) != change["score"]
    ]
    if old["score"] == new["score"] and not changes:
        return ""
    return f"{'same' if old['hash'] == new['hash'] else 'changed'} work{''.join(changes)}"
