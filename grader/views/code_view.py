"""The student's code round the line that is most in doubt, with the values there."""

from difflib import ndiff
from itertools import groupby
from typing import NamedTuple

from grader.model.results import Change, CheckResult, ItemResult, Result, Suspect
from grader.model.submission import name_of_line
from grader.model.text import one_line

_ABOVE, _BELOW = 5, 3
_WIDEST = 160


class CodeView(NamedTuple):
    file: str
    source: str
    numbers: range  # of the lines that are shown
    suspect: int
    ran: list[int]  # those of them that ran in the wrong call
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
    numbers = range(first, max(last, line) + 1)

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
    lead, also = f"Look first at {named(focus)}:", ""
    if check.get("mended"):
        lead = f"One small edit mends this, at {named(focus)}:"
        if item["edits"] > 1:
            places = " and ".join(map(named, item["suspects"][: item["edits"]]))
            lead = f"Two small edits mend this, at {places}:"
    elif others and not item["slip"]:
        also = f"If that is right, look at {' and '.join(others)}."
    return CodeView(
        file,
        source,
        numbers,
        line,
        [number for number in focus["ran"] if number in numbers],
        lead,
        values,
        also,
    )


def small_edits(item: ItemResult) -> str:
    """Return how many edits mend the item, in words."""
    return "one small edit" if item["edits"] == 1 else "two small edits"


def repair_lead(item: ItemResult) -> str:
    """Return the words above the difference."""
    return f"With {'this edit' if item['edits'] == 1 else 'these edits'}, {item['id']} passes:"


def repair_text(item: ItemResult) -> str:
    """Return the edits that mend the item as a difference, or "" if they are not to be shown."""
    if not (repair := item.get("repair")):
        return ""
    lines = _difference(repair)
    if "also" in repair:
        lines += [f"  (in {repair['also']['file']})", *_difference(repair["also"])]
    return "\n".join(one_line(line.expandtabs(4), _WIDEST) for line in lines)


def _difference(change: Change) -> list[str]:
    """Return the lines that differ, with only the ends of a long stretch between them."""
    before, after = change["before"].split("\n"), change["after"].split("\n")
    lines: list[str] = []
    compared = (line for line in ndiff(before, after) if not line.startswith("?"))
    for same, group in groupby(compared, lambda line: line.startswith(" ")):
        stretch = list(group)
        lines += [stretch[0], "  ...", stretch[-1]] if same and len(stretch) > 4 else stretch
    return lines
