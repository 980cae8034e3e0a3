"""One student's feedback page: scores, diagnoses and a replay of every public walk."""

import json
from typing import Any

from grader.core.compass import COMPASS
from grader.core.results import Header, ItemResult, Result, Run, checks_of
from grader.reports.figure import board_of
from grader.reports.findings import (
    Finding,
    adjustments,
    check_name,
    findings,
    reasons,
    score_line,
    steps,
)
from grader.reports.page import Markup, asset, join, page, tag


def feedback_page(header: Header, result: Result) -> str:
    causes = findings(result)
    replays = _Replays(header)
    cards = [_card(header, finding, at == 0, replays) for at, finding in enumerate(causes)]
    for item, check in checks_of(result):
        for run in check["runs"]:
            replays.add(item, run)
    shown = reasons(result)
    notes = result["notes"] + adjustments(header, result)
    compass = {letter: way._asdict() for letter, way in COMPASS.items()}
    data = json.dumps(
        {"boards": replays.boards, "walks": replays.walks, "compass": compass},
        separators=(",", ":"),
    )
    return page(
        f"{header['title']}: {result['id']}",
        "replay.js",
        tag(
            "header",
            tag("div", tag("h1", header["title"]), tag("p", result["id"], class_="quiet")),
            tag("p", score_line(result), class_="total"),
        ),
        tag("div", *map(_summary, result["items"]), class_="tiles"),
        tag(
            "div",
            tag(
                "div",
                *cards,
                None
                if cards or not result["items"]
                else tag("p", "Every check passed.", class_="card good"),
                tag("ul", *(tag("li", note) for note in notes), class_="notes"),
            ),
            asset("replay.html") if replays.walks else None,
            class_="columns",
        ),
        join(_item(item, shown) for item in result["items"]),
        tag("script", Markup(data.replace("<", "\\u003c")), type="application/json", id="data"),
    )


class _Replays:
    """Each distinct walk once, though several checks may have judged it."""

    def __init__(self, header: Header) -> None:
        self.header = header
        self.boards: list[object] = []
        self.walks: list[dict[str, Any]] = []
        self._boards: dict[int, int] = {}
        self._walks: dict[object, int] = {}

    def add(self, item: ItemResult, run: Run) -> int | None:
        """Return the number of the run's replay, if it can have one."""
        board = board_of(self.header, run)
        if not board:
            return None
        walk = run.get("walk", "")
        key = item["id"], run["case"], walk, run.get("failure")
        if key not in self._walks:
            if self._boards.setdefault(id(board), len(self.boards)) == len(self.boards):
                self.boards.append(board)
            self._walks[key] = len(self.walks)
            self.walks.append(
                {
                    "item": item["id"],
                    "name": run["case"],
                    "board": self._boards[id(board)],
                    "walk": walk,
                    "wrong": run.get("wrong") if walk else None,
                    "failure": run.get("failure"),
                    "printed": run.get("printed", []),
                }
            )
        return self._walks[key]


def _summary(item: ItemResult) -> Markup:
    return tag(
        "a",
        tag("span", item["title"]),
        tag("strong", f"{item['score']}/{item['max_score']}"),
        tag("progress", value=item["score"], max=item["max_score"] or 1, aria_hidden="true"),
        href=f"#item-{item['id']}",
    )


def _card(header: Header, finding: Finding, first: bool, replays: _Replays) -> Markup:
    check, command = finding.check, finding.replay(header)
    number = replays.add(finding.item, finding.run) if finding.run and command else None
    return tag(
        "section",
        tag("h2", "Fix this first" if first else "Then", " ", tag("code", finding.name)),
        tag("p", check["message"]),
        tag("p", f"Hint: {check['hint']}", class_="quiet") if check["hint"] else None,
        tag("p", f"This also fails {', '.join(finding.others)}.", class_="quiet")
        if finding.others
        else None,
        None if number is None else tag("button", "Show me", type="button", data_walk=number),
        tag("pre", command) if command else None,
        class_="card bad",
    )


def _item(item: ItemResult, shown: dict[str, str]) -> Markup:
    rows = (
        tag(
            "tr",
            tag("td", check["verdict"], class_=f"verdict {check['verdict']}"),
            tag("td", check["title"], tag("div", shown[check_name(item, check)], class_="quiet")),
            tag("td", f"{check['score']}/{check['max_score']}", class_="number"),
            tag("td", steps(check), class_="number"),
        )
        for check in item["checks"]
    )
    headings = (tag("th", "Result"), tag("th", "Check"))
    numbers = (tag("th", name, class_="number") for name in ("Points", "Steps"))
    printed = tag("summary", "The start of what your code printed"), tag("pre", item["printed"])
    return tag(
        "section",
        tag("h2", f"{item['title']}: {item['score']}/{item['max_score']}"),
        tag("table", tag("thead", tag("tr", *headings, *numbers)), tag("tbody", *rows)),
        tag("details", *printed) if item["printed"] else None,
        id=f"item-{item['id']}",
    )
