"""One student's feedback page: scores, diagnoses and a replay of every public walk."""

import json

from grader.core.compass import COMPASS
from grader.core.results import CheckResult, Header, ItemResult, Result, checks_of
from grader.reports.code_view import CodeView, code_view, repair_text
from grader.reports.findings import (
    Finding,
    adjustments,
    check_name,
    findings,
    reasons,
    score_line,
    steps,
    tests_of,
)
from grader.reports.page import Markup, asset, join, page, prose, tag
from grader.reports.replays import Replays


def feedback_page(header: Header, result: Result) -> str:
    causes = findings(result)
    replays = Replays(header)
    cards = [_card(header, finding, at == 0, replays) for at, finding in enumerate(causes)]
    for item, check in checks_of(result):
        for run in check["runs"]:
            replays.add(item, check, run)
    shown = reasons(result)
    notes = result["notes"] + adjustments(header, result)
    compass = {letter: way._asdict() for letter, way in COMPASS.items()}
    data = json.dumps(
        replays.data() | {"compass": compass},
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
                tag("ul", *(tag("li", prose(note)) for note in notes), class_="notes"),
            ),
            asset("replay.html") if replays.walks else None,
            class_="columns",
        ),
        join(_item(item, shown) for item in result["items"]),
        tag("script", Markup(data.replace("<", "\\u003c")), type="application/json", id="data"),
    )


def _summary(item: ItemResult) -> Markup:
    return tag(
        "a",
        tag("span", item["title"]),
        tag("strong", f"{item['score']}/{item['max_score']}"),
        tag("progress", value=item["score"], max=item["max_score"] or 1, aria_hidden="true"),
        href=f"#item-{item['id']}",
    )


def _card(header: Header, finding: Finding, first: bool, replays: Replays) -> Markup:
    check, run, command = finding.check, finding.run, finding.replay(header)
    number = replays.add(finding.item, check, run) if run and finding.figure(header) else None
    repair = repair_text(finding.item)
    return tag(
        "section",
        tag("h2", "Fix this first" if first else "Then", " ", tag("code", finding.name)),
        tag("p", prose(check["message"])),
        tag("pre", run["details"], class_="values") if run and "details" in run else None,
        _code(code_view(finding.result, finding.item, check)),
        tag("p", f"With this edit, {finding.item['id']} passes:") if repair else None,
        tag("pre", *map(_difference, repair.split("\n")), class_="source") if repair else None,
        tag("p", "Hint: ", prose(check["hint"]), class_="quiet") if check["hint"] else None,
        tag("p", f"This also fails {', '.join(finding.others)}.", class_="quiet")
        if finding.others
        else None,
        None if number is None else tag("button", "Show me", type="button", data_walk=number),
        tag("pre", command) if command else None,
        class_="card bad",
    )


def _code(view: CodeView | None) -> Markup | None:
    if not view:
        return None
    from grader.reports.highlighting import highlighted  # slow to import; right work needs none

    lead, *values = view.values.split("\n")
    return join(
        [
            tag("p", view.lead),
            highlighted(view.file, view.source, view.numbers, view.suspect, view.ran),
            *[tag("p", "A dot marks each line that ran in that call.", class_="quiet")]
            * bool(view.ran),
            *[tag("p", lead), tag("pre", "\n".join(map(str.strip, values)), class_="values")]
            * bool(values),
            *[tag("p", view.others, class_="quiet")] * bool(view.others),
        ]
    )


def _tests(check: CheckResult) -> Markup | None:
    rows = [tag("li", tag("code", name), " ", prose(how)) for name, how in tests_of(check)]
    return tag("ul", *rows, class_="quiet") if rows else None


def _difference(line: str) -> Markup:
    return tag("span", line, class_={"-": "line removed", "+": "line added"}.get(line[:1], "line"))


def _item(item: ItemResult, shown: dict[str, str]) -> Markup:
    rows = (
        tag(
            "tr",
            tag("td", check["verdict"], class_=f"verdict {check['verdict']}"),
            tag(
                "td",
                check["title"],
                tag("div", prose(shown[check_name(item, check)]), class_="quiet"),
                _tests(check),
            ),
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
