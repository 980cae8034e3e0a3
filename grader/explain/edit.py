"""One small change to one file."""

from dataclasses import dataclass

from grader.model.results import Repair

# How common the slip is that an edit undoes. The search tries the commoner first.
CERTAIN, COMMON, RARE, LAST_RESORT = range(4)


@dataclass(frozen=True)
class Edit:
    file: str
    line: int  # the first that changes
    before: str  # whole lines
    after: str
    rarity: int = COMMON

    def applied(self, source: str) -> str:
        """Return the file with this edit made."""
        lines = source.split("\n")
        lines[self.line - 1 : self.line + self.before.count("\n")] = [self.after]
        return "\n".join(lines)

    def as_repair(self) -> Repair:
        """Return it as results hold it."""
        return {"file": self.file, "line": self.line, "before": self.before, "after": self.after}


def indent_of(line: str) -> str:
    """Return the white space that a line starts with."""
    return line[: len(line) - len(line.lstrip())]
