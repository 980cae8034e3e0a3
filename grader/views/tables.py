"""The class table and the student's table, as text, Markdown and CSV."""

import csv
import io
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from grader.model.flags import FLAGS
from grader.model.results import Header, Result, Results
from grader.model.text import one_line
from grader.views import by_hand
from grader.views.findings import (
    adjustments,
    check_name,
    findings,
    reasons,
    revealed,
    score_line,
    steps,
    tests_of,
)
from grader.views.summary import summaries_of

Cell = str | float | None
_WIDTH = 100
_STUDENT_COLUMNS = ("check", "points", "steps", "reason")


def table(rows: Iterable[Sequence[Cell]], headings: Sequence[str], style: str = "simple") -> str:
    """Return a table. Cells stay as written, so that every report shows the same number."""
    cells = tuple(tuple("" if cell is None else str(cell) for cell in row) for row in rows)
    return _laid_out(cells, tuple(headings), style)


@lru_cache(maxsize=32)  # many students have the same table
def _laid_out(cells: tuple[tuple[str, ...], ...], headings: tuple[str, ...], style: str) -> str:
    from tabulate import tabulate

    numeric = [
        all(re.fullmatch(r"[\d./+-]*", row[at]) for row in cells) for at in range(len(headings))
    ]
    align = ["right" if is_number else "left" for is_number in numeric] if cells else None
    text = tabulate(cells, headings, style, disable_numparse=True, colalign=align)
    return "\n".join(line.rstrip() for line in text.split("\n"))


def class_rows(results: Results) -> tuple[list[str], list[list[Cell]]]:
    """Return the headings and a row for each student. Columns that nobody needs are left out."""
    items = list(results.header["item_points"])
    rows: list[list[Cell]] = [
        [
            one["id"],
            *(one_line(str(one["identity"].get(key, ""))) for key in ("name", "section")),
            *map(one["scores"].get, items),
            *(one["raw_score"], one["penalty"], one["score"], " ".join(one["flags"])),
        ]
        for one in summaries_of(results)
    ]
    headings = ["student", "name", "section", *items, "raw", "penalty", "total", "flags"]
    unused = [at for at in (1, 2) if not any(row[at] for row in rows)]
    if not any(row[-3] for row in rows):
        unused += [len(headings) - 4, len(headings) - 3]
    kept = [at for at in range(len(headings)) if at not in unused]
    return [headings[at] for at in kept], [[row[at] for at in kept] for row in rows]


def _student_rows(result: Result, brief: bool) -> Iterator[list[str]]:
    shown = reasons(result)
    for item in result["items"]:
        yield [item["id"], by_hand.item_points(item), "", item["title"]]
        settled = {(check["verdict"], check["message"]) for check in item["checks"]}
        if brief and {verdict for verdict, _ in settled} <= {"passed"}:
            continue
        messages = {message for verdict, message in settled if verdict != "skipped"}
        if brief and len(messages) == 1:  # one cause, such as work not begun
            yield ["- all checks", "", "", messages.pop()]
            continue
        for check in item["checks"]:
            reason = shown[check_name(item, check)] or f"ok: {check['title']}"
            yield [
                f"- {check['id']}",
                f"{check['score']}/{check['max_score']}",
                steps(check),
                reason,
            ]
            yield from (
                [f"- - {one_line(name, 40)}", "", "", how]
                for name, how in tests_of(check)
                if not brief
            )


def _wrap(text: str, width: int = _WIDTH, indent: str = "") -> str:
    if len(text) <= width:
        return text
    return textwrap.fill(text, width, subsequent_indent=indent, break_on_hyphens=False)


def class_text(results: Results) -> Iterator[str]:
    headings, rows = class_rows(results)
    yield f"{table(rows, headings)}\n"
    flags = sorted({flag for row in rows for flag in str(row[-1]).split()})
    if flags:
        yield "\n" + "".join(f"{flag}: {FLAGS[flag]}\n" for flag in flags if flag in FLAGS)


def student_text(header: Header, result: Result, brief: bool = False) -> str:
    """Return the feedback. Brief, it explains only the first cause and folds up what is right."""
    parts = [f"{header['title']}: {one_line(result['id'])}, {score_line(result)}"]
    if said := by_hand.as_text(result):
        parts.append("From your marker:\n" + textwrap.indent("\n\n".join(said), "  "))
    causes = findings(result)
    for number, finding in enumerate(causes[:1] if brief else causes):
        lead = by_hand.lead_of(result, number, finding.is_extra)
        first, *rest = finding.explain(header).split("\n\n")
        body = textwrap.indent("\n\n".join([_wrap(first, _WIDTH - 2), *rest]), "  ")
        parts.append(f"{lead} ({finding.name}):\n{body}")
    if hidden := _revealed(header, result):
        parts.append(f"The hidden cases that failed:\n{textwrap.indent(hidden, '  ')}")
    if result["items"]:
        rows = [[*row[:3], _wrap(row[3], _WIDTH - 38)] for row in _student_rows(result, brief)]
        kept = [at for at in range(4) if at != 2 or any(row[2] for row in rows)]  # the steps
        parts.append(
            table([[row[at] for at in kept] for row in rows], [_STUDENT_COLUMNS[at] for at in kept])
        )
    if lines := [f"Note: {note}" for note in result["notes"]] + adjustments(header, result):
        parts.append("\n".join(_wrap(line, indent="  ") for line in lines))
    for item in result["items"]:
        if item["printed"] and not (brief and item["score"] >= item["max_score"]):
            excerpt = item["printed"].splitlines()[: 8 if brief else None]
            quoted = "\n".join(f"  | {line}" for line in excerpt)
            parts.append(f"The start of what {item['id']} printed:\n{quoted}")
    return "\n\n".join(parts) + "\n"


def _revealed(header: Header, result: Result) -> str:
    return "\n\n".join(finding.of_the_run(header) for finding in revealed(result))


def _markdown(text: Cell) -> str:
    escaped = re.sub(r"([\\`*\[\]<>|&~#!$@]|\b_|_\b|:(?=/)|(?<=www)\.)", r"\\\1", str(text))
    return "" if text is None else escaped.replace("\n", " ")


def markdown_table(rows: Iterable[Sequence[Cell]], headings: Sequence[str]) -> str:
    return table(
        [list(map(_markdown, row)) for row in rows], list(map(_markdown, headings)), "pipe"
    )


def class_markdown(results: Results) -> Iterator[str]:
    headings, rows = class_rows(results)
    yield f"{markdown_table(rows, headings)}\n"


def student_markdown(header: Header, result: Result) -> str:
    parts = [f"## {_markdown(header['title'])}: {_markdown(result['id'])}, {score_line(result)}"]
    if said := by_hand.as_text(result):
        parts += ["**From your marker**:", textwrap.indent("\n\n".join(said), "    ")]
    for finding in findings(result)[:1]:
        parts.append(f"**{by_hand.lead_of(result, 0, finding.is_extra)}** ({finding.name}):")
        parts.append(textwrap.indent(finding.explain(header), "    "))
    if hidden := _revealed(header, result):
        parts += ["**The hidden cases that failed**:", textwrap.indent(hidden, "    ")]
    parts.append(markdown_table(_student_rows(result, brief=False), _STUDENT_COLUMNS))
    if lines := result["notes"] + adjustments(header, result):
        parts.append("\n".join(f"- {_markdown(line)}" for line in lines))
    return "\n\n".join(parts) + "\n"


def as_csv(rows: Iterable[Sequence[Cell]]) -> str:
    def inert(cell: Cell) -> Cell:
        formula = isinstance(cell, str) and re.match(r"\s*[-=+@\uff1d\uff0b\uff0d\uff20]", cell)
        return f"'{cell}" if formula else cell

    out = io.StringIO()
    # Text is always quoted, so that no other delimiter can start a cell in the middle of it.
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([inert(cell) for cell in row] for row in rows)
    return out.getvalue()


def class_csv(results: Results) -> Iterator[str]:
    headings, rows = class_rows(results)
    yield as_csv([headings, *rows])


def student_csv(header: Header, result: Result) -> str:
    rows: list[Sequence[Cell]] = [("item", "check", "score", "max_score", "steps", "cap", "reason")]
    for item in result["items"]:
        rows.append((item["id"], "", item["score"], item["max_score"], None, None, item["title"]))
        rows += [
            (item["id"], c["id"], c["score"], c["max_score"], c["steps"], c["cap"], c["message"])
            for c in item["checks"]
        ]
    remarks = " ".join(by_hand.decisions(result) + result["notes"] + adjustments(header, result))
    return as_csv([*rows, ("total", "", result["score"], result["max_score"], None, None, remarks)])
