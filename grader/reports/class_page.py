"""The instructor's page: how the class did, what went wrong, and who needs a look."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from grader.core.results import Result, Results, checks_of
from grader.core.text import one_line, plural
from grader.reports.findings import FLAGS, check_name, file_stem, findings
from grader.reports.page import Markup, join, page, prose, tag

_BINS = 10
_ROUTINE = {"late", "override", "random-choices"}  # flags that call for no decision


def class_page(results: Results) -> Iterator[str]:
    import statistics  # slow to import, and only `grade` needs it

    header = results.header
    scores: list[float] = []
    passes: Counter[str] = Counter()
    mistakes: dict[str, list[str]] = defaultdict(list)
    flagged: dict[str, list[Markup]] = defaultdict(list)
    rows, graded = [], 0
    for result in results:
        rows.append(_row(result, list(header["item_points"])))
        scores += [] if result["score"] is None else [result["score"]]
        graded += bool(result["items"])
        for item, check in checks_of(result):
            passes[check_name(item, check)] += check["verdict"] == "passed"
        # The first cause in each item, since the later ones mostly follow from it.
        for item_id, cause in {f.item["id"]: f for f in reversed(findings(result))}.items():
            mistakes[f"{item_id}: {cause.check['mistake']}"].append(result["id"])
        remarks = " ".join(result["remarks"] + result["notes"])
        for flag in set(result["flags"]) - _ROUTINE:
            flagged[flag].append(tag("li", _link(result["id"]), " ", prose(one_line(remarks, 400))))
    summary = plural(len(rows), "submission")
    if scores:
        summary += f", median {statistics.median(scores):g}, mean {statistics.fmean(scores):.1f}"
    looks = [
        _group(len(entries), FLAGS.get(flag, flag), tag("ul", *entries))
        for flag, entries in sorted(flagged.items())
    ]
    if missing := header["missing"]:
        looks.append(_group(len(missing), "On the roster, with no submission.", "; ".join(missing)))
    looks += [tag("p", warning) for warning in header["warnings"]]
    groups = [
        _group(len(ids), mistake, tag("p", *map(_link, ids), class_="names"))
        for mistake, ids in sorted(mistakes.items(), key=lambda pair: (-len(pair[1]), pair[0]))
    ]
    rates = _bars((name, count / graded, f"{count / graded:.0%}") for name, count in passes.items())
    headings = ["Student", "Name", *header["item_points"], "Penalty", "Total", "Flags"]
    yield page(
        f"{header['title']}: the class",
        "class.js",
        tag("header", tag("div", tag("h1", header["title"]), tag("p", summary, class_="quiet"))),
        tag(
            "div",
            tag(
                "div",
                _section("Scores", _distribution(scores, header["max_score"])),
                _section("Needs a look", join(looks) or tag("p", "Nobody.")),
                _section("Mistakes", join(groups) or tag("p", "None.")),
            ),
            _section("Pass rate of each check", rates),
            class_="columns",
        ),
        _section("Students", _table(headings, rows)),
    )


def _section(title: str, content: Markup) -> Markup:
    return tag("section", tag("h2", title), content)


def _group(count: int, label: str, content: str) -> Markup:
    return tag("details", tag("summary", tag("strong", count), " ", label), content)


def _link(id: str) -> Markup:
    return tag("a", id, href=f"feedback/{quote(file_stem(id))}.html")


def _bars(bars: Iterable[tuple[str, float, object]]) -> Markup:
    rows = (
        tag(
            "tr",
            tag("th", label, scope="row"),
            tag("td", tag("progress", value=round(share, 3), aria_hidden="true")),
            tag("td", figure, class_="number"),
        )
        for label, share, figure in bars
    )
    return tag("table", *rows, class_="bars")


def _distribution(scores: list[float], most: float) -> Markup:
    counts = Counter(int(round(score * _BINS / most, 6)) if most else _BINS for score in scores)
    tallest = max(counts.values(), default=1)
    labels = [f"{at * most / _BINS:g} to under {(at + 1) * most / _BINS:g}" for at in range(_BINS)]
    bins = reversed(list(enumerate([*labels, f"{most}"])))
    return _bars((label, counts[at] / tallest, counts[at]) for at, label in bins)


def _row(result: Result, items: list[str]) -> Markup:
    scores = {item["id"]: item["score"] for item in result["items"]}
    numbers = [*(scores.get(item) for item in items), result["penalty"] or None, result["score"]]
    return tag(
        "tr",
        tag("td", _link(result["id"])),
        tag("td", one_line(result["identity"].get("name", ""))),
        *(tag("td", number, class_="number") for number in numbers),
        tag("td", " ".join(result["flags"])),
    )


def _table(headings: list[str], rows: list[Markup]) -> Markup:
    cells = (
        tag(
            "th", tag("button", name, type="button"), class_="number" * (1 < at < len(headings) - 1)
        )
        for at, name in enumerate(headings)
    )
    table = tag("table", tag("thead", tag("tr", *cells)), tag("tbody", *rows), id="students")
    search = Markup('<label>Search <input type="search" id="search"></label> ')
    return join(
        [search, tag("output", id="count", class_="quiet"), tag("div", table, class_="wide")]
    )
