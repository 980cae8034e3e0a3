"""People's comments, each put at its line in the work as it is now."""

from collections.abc import Mapping, Sequence

from grader.model.anchors import locate
from grader.model.decisions import Decision, is_about_other_work
from grader.model.opinions import not_overruled
from grader.model.results import Comment, Result
from grader.model.submission import name_of_line
from grader.model.text import clean, one_line

_LINES_SHOWN = 3  # its own, and those above


def comments_on(
    result: Result, decisions: Sequence[Decision], files: Mapping[str, str]
) -> list[Comment]:
    """Return each comment once. What an author wrote with an earlier score of theirs is one too."""
    scorers = {(change["item"], change["author"]) for change in result["overrides"]}
    said: set[object] = {(change["item"], change["reason"], None) for change in result["overrides"]}
    shown = {change["id"] for change in result["overrides"]}
    comments = []
    for one in not_overruled(decisions):
        earlier_reason = (
            one["kind"] == "score"
            and one["id"] not in shown
            and (one.get("item"), one["author"]) in scorers
            and not is_about_other_work(one, result["hash"])
        )
        if one["kind"] == "comment" or earlier_reason:
            comment = _comment(one, files)
            words = one.get("item"), comment["text"], comment.get("where")
            if words not in said:
                said.add(words)
                comments.append(comment)
    return sorted(comments, key=lambda one: (one.get("file", ""), one.get("line", 0)))


def _comment(decision: Decision, files: Mapping[str, str]) -> Comment:
    comment: Comment = {
        "id": decision["id"],
        "author": one_line(decision["author"]),
        "text": clean(decision["text"]),
    }
    if "item" in decision:
        comment["item"] = decision["item"]
    if "anchor" in decision:
        comment["code"] = [decision["anchor"]["context"][2]]
        if place := locate(decision["anchor"], files):
            file, line = comment["file"], comment["line"] = place
            comment["where"] = name_of_line(file, line, files[file])
            comment["code"] = files[file].split("\n")[:line][-_LINES_SHOWN:]
    return comment
