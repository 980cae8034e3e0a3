"""The student's code round the line that is most in doubt, with the values there."""

from difflib import ndiff
from typing import NamedTuple

from grader.model.results import CheckResult, ItemResult, Result, Suspect
from grader.model.submission import name_of_line
from grader.model.text import one_line

_ABOVE, _BELOW = 5, 3
_WIDEST = 160


class CodeView(NamedTuple):
    file: str
    source: str
    numbers: range  # of the lines that are shown
    suspect: int
    ran: list[int]  # in the wrong call
    lead: str
    values: str  # a sentence, or ""
    others: str  # likewise

    def as_text(self) -> str:
        """Return the lines, with `>` beside the suspect."""
        lines = self.source.split("\n")
        shown = [numbered(at, lines[at - 1], at == self.suspect) for at in self.numbers]
        parts = [self.lead, *shown, self.values, self.others]
        return "\n".join(filter(None, parts))


def numbered(number: int, code: str, chosen: bool) -> str:
    """Return a line of code as plain text, with `>` beside it if it is the one in question."""
    return f"{'>' if chosen else ' '}{number:>4} | {one_line(code.expandtabs(4), _WIDEST)}".rstrip()


def code_view(result: Result, item: ItemResult, check: CheckResult) -> CodeView | None:
    """Return the code to show beside a failed check, if there is any."""
    focus = check.get("focus")
    if not focus or focus["file"] not in result.get("code", {}):
        return None
    file, line, source = focus["file"], focus["line"], result["code"][focus["file"]]
    at = focus["values_at"]
    last = min(max(line + _BELOW, focus.get("last", 0)), source.rstrip().count("\n") + 1)
    first = max(1, line - (0 if "last" in focus else _ABOVE))
    while first < line and not source.split("\n")[first - 1].strip():
        first += 1

    def named(place: Suspect) -> str:
        return name_of_line(place["file"], place["line"], result["code"].get(place["file"], ""))

    values = ""
    if at and focus["values"]:
        where = f"line {at['line']}" if at["file"] == file else named(at)
        listed = "".join(f"\n  {name} = {value}" for name, value in focus["values"].items())
        values = f"In the call that went wrong, just before {where}:{listed}"
    taken = [c["focus"] for c in item["checks"] if "focus" in c]
    others = [
        named(other)
        for other in item.get("suspects", [])
        if not any((other["file"], other["line"]) == (own["file"], own["line"]) for own in taken)
    ]
    return CodeView(
        file,
        source,
        range(first, max(last, line) + 1),
        line,
        focus["ran"],
        f"{'One small edit mends this,' if item.get('slip') else 'Look first'} at {named(focus)}:",
        values,
        f"If that is right, look at {' and '.join(others)}."
        if others and not item.get("slip")
        else "",
    )


def repair_text(item: ItemResult) -> str:
    """Return the edit that mends the item as a difference, or "" if it is not to be shown."""
    if not (repair := item.get("repair")):
        return ""
    before, after = repair["before"].split("\n"), repair["after"].split("\n")
    changes = [line for line in ndiff(before, after) if not line.startswith("?")]
    return "\n".join(one_line(line.expandtabs(4), _WIDEST) for line in changes)
