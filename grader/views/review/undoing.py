"""Takes back a reviewer's last action, or does it again, and says which that was."""

from grader.model.decisions import Change, Decision, same_person, standing
from grader.model.results import Summary
from grader.model.text import one_line
from grader.views.review.desk import Desk


def undo(desk: Desk, batch: str, again: bool) -> tuple[list[Summary], str]:
    """Return the students whom it concerns, and what to say. `again` is for a redo."""
    if desk.has_saved(batch):
        return [], "That is done already."
    owners = {one["id"]: id for id, own in desk.course.decisions.items() for one in own}
    mine = [
        one
        for one in standing(desk.course.all)
        if same_person(one["author"], desk.author) and "batch" in one and one["id"] in owners
    ]
    actions = [one for one in mine if not one.get("undo")]
    if again:  # only what was undone since the last action
        since = actions[-1]["time"] if actions else ""
        actions = [
            one for one in mine if one.get("undo") and not one.get("redo") and one["time"] > since
        ]
    if not actions:
        return [], f"There is nothing of yours to {'redo' if again else 'undo'}."
    last = [one for one in actions if one["batch"] == actions[-1]["batch"]]
    students = {one["id"]: desk.students[owners[one["id"]]] for one in last}
    removal: Change = {"kind": "remove", "undo": True, **({"redo": True} if again else {})}
    by_id = {one["id"]: one for one in desk.course.all}
    what = _described(by_id[last[-1]["replaces"][0]] if again else last[-1], by_id)
    changes = [(student, removal | {"replaces": [id]}) for id, student in students.items()]
    trouble = desk.save(desk.decisions(batch, changes))
    ids = list(dict.fromkeys(student["id"] for student in students.values()))
    whom = f"{len(ids)} students" if ids[1:] else desk.name(ids[0])
    what = f"{desk.mask(ids)(what)}, for {whom}."
    said = f"Redone: {what}" if again else f"Undone: {what} Press r to redo it."
    same = all(
        desk.students.get(one["id"], one)["scores"] == one["scores"] for one in students.values()
    )
    if same and last[-1]["kind"] == "deduction":
        said += " The score stays as it was, through another mark."
    return list(students.values()), said + trouble


def _described(decision: Decision, by_id: dict[str, Decision]) -> str:
    item = decision.get("item", "the final score")
    match decision["kind"]:
        case "score":
            return f"the score of {decision['score']} on {item}"
        case "deduction":
            return f"the deduction {decision['deduction']} on {item}"
        case "done":
            return f"marking {item} with nothing more to deduct"
        case "choice":
            return f"the choice in the conflict on {item}"
        case "comment":
            return f'the comment "{one_line(decision["text"], 40)}"'
        case "settle":
            return f"settling {decision['flag']}"
    removed = by_id.get(next(iter(decision.get("replaces", [])), ""))
    return f"removing {_described(removed, by_id)}" if removed else "a removal"
