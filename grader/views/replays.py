"""The walks that a feedback page can replay: each once, with its true first wrong move."""

from operator import itemgetter
from typing import Any

from grader.model.compass import COMPASS
from grader.model.results import CaseRun, CheckResult, Header, ItemResult, Result, checks_of
from grader.views.figure import board_of
from grader.views.in_words import the_maze, the_mistake

_DRAWN = itemgetter("board", "walk", "wrong", "expected", "failure")


class Replays:
    def __init__(self, header: Header) -> None:
        self.header = header
        self.walks: list[dict[str, Any]] = []
        self._by_case: dict[tuple[str, str], list[int]] = {}

    def add(self, item: ItemResult, check: CheckResult, run: CaseRun) -> int | None:
        """Return the number of the run's replay, if it can have one."""
        board = board_of(self.header, run)
        if not board:
            return None
        walk = run.get("walk", "")
        new = {
            "name": f"{item['id']}: {run['case']}",
            "board": board,
            "walk": walk,
            "wrong": run.get("wrong") if walk else None,
            "expected": run.get("expected", ""),
            "failure": run.get("flaw") or run.get("failure"),
            "printed": run.get("printed", []),
        }
        numbers = self._by_case.setdefault((item["id"], run["case"]), [])
        for number in numbers:
            if _merged(self.walks[number], new):
                return number
        new["name"] = f"{new['name']}, in {check['id']}" if numbers else new["name"]
        numbers.append(len(self.walks))
        self.walks.append(new)
        return numbers[-1]

    def add_all(self, result: Result) -> None:
        """Add every run of a result."""
        for item, check in checks_of(result):
            for run in check["runs"]:
                self.add(item, check, run)

    def data(self) -> dict[str, object]:
        """Return the walks as the page's script takes them, with each board once."""
        numbers: dict[int, int] = {}
        boards: list[object] = []
        for walk in self.walks:
            if numbers.setdefault(id(walk["board"]), len(boards)) == len(boards):
                boards.append(walk["board"])
        walks = [
            walk | {"board": numbers[id(walk["board"])], "words": self.words(number)}
            for number, walk in enumerate(self.walks)
        ]
        compass = {letter: way._asdict() for letter, way in COMPASS.items()}
        return {"boards": boards, "walks": walks, "compass": compass}

    def words(self, number: int) -> tuple[str, str]:
        """Return what the drawing of a walk shows: the maze, and the mistake if there is one."""
        board, walk, wrong, expected, failure = _DRAWN(self.walks[number])
        return the_maze(board), the_mistake(board, walk, wrong, expected) if failure else ""


def _merged(old: dict[str, Any], new: dict[str, Any]) -> bool:
    """Fold in a run if it is the same walk, perhaps under another cap. Return whether it is."""
    short, long = sorted((old["walk"], new["walk"]), key=len)
    two_faults = old["failure"] and new["failure"] and old["board"] != new["board"]
    if not long.startswith(short) or two_faults:
        return False
    if long != old["walk"]:
        old.update(walk=long, printed=new["printed"])
    never = len(long) + 2
    if new["failure"] and (not old["failure"] or (new["wrong"] or never) < (old["wrong"] or never)):
        old.update({key: new[key] for key in ("board", "wrong", "expected", "failure")})
    return True
