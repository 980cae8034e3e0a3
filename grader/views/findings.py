"""What every report says, whatever its format: the causes, most pressing first."""

import textwrap
from dataclasses import dataclass, field

from grader.model.faults import COMPILE_ERROR, SYNTAX_ERROR
from grader.model.points import total
from grader.model.results import (
    CaseRun,
    CheckResult,
    Header,
    ItemResult,
    Result,
    checks_of,
    is_extra,
    is_unmarked,
)
from grader.model.text import one_line, plural, typed
from grader.views.code_view import code_view, repair_lead, repair_text, small_edits
from grader.views.figure import board_of, draw
from grader.views.transcript import details_of

_MOST_LISTED = 8


@dataclass
class Finding:
    """One cause, with the first check that it fails."""

    result: Result
    item: ItemResult
    check: CheckResult
    run: CaseRun | None  # the public run that shows it
    others: list[str] = field(default_factory=list)  # further checks that it fails

    @property
    def name(self) -> str:
        return check_name(self.item, self.check)

    @property
    def is_extra(self) -> bool:
        return is_extra(self.item, self.check)

    @property
    def likeness(self) -> str:
        """How the others are like it. One cause is claimed only if one edit mends all."""
        if not self.check.get("mended"):
            return "Fails in the same way as"
        return "Same cause as" if self.item["edits"] == 1 else "Mended by the same edits as"

    @property
    def others_note(self) -> str:
        """A sentence on the further checks, or ""."""
        lead = "This also fails" if self.check.get("mended") else "These fail in the same way:"
        return f"{lead} {', '.join(self.others)}." if self.others else ""

    @property
    def repair(self) -> str:
        """The difference that mends it, or "" if there is none to show."""
        return repair_text(self.item) if self.check.get("mended") else ""

    def also_failed(self) -> list[str]:
        """Return what went wrong in the check's other public cases, where all are run."""
        others = (
            run for run in self.check["runs"] if run is not self.run and not run.get("hidden")
        )
        lines = list(dict.fromkeys(run["failure"] for run in others if "failure" in run))
        lines = [line for line in lines if line not in self.check["message"]]
        if len(lines) > _MOST_LISTED:
            lines[_MOST_LISTED:] = [f"and {len(lines) - _MOST_LISTED} more"]
        return lines

    def figure(self, header: Header) -> str:
        """Return the drawing, or "" if there is nothing to see."""
        board = board_of(header, self.run) if self.run else None
        if not (self.run and board):
            return ""
        if self.check["verdict"] == "error" and not ("walk" in self.run or board["marked"]):
            return ""  # it never set off
        walk = self.run.get("walk", "")
        return draw(board, walk, self.run.get("wrong") if walk else None)

    def replay(self, header: Header) -> str:
        """Return the command that shows the run again, or "" if none can."""
        if not self.run or self.run.get("extra"):
            return ""
        option = "--maze" if self.figure(header) else "--case" if "calls" in self.run else ""
        command = f"maze-grader play {self.name} {header['arguments']}".rstrip()
        return f"{command} {option} {typed(self.run['case'])}" if option else ""

    def of_the_run(self, header: Header) -> str:
        """Return just what happened in its run, as plain text."""
        assert self.run
        parts = f"{self.name}, {self.run['case']}: {without_name(self.run)}", details_of(self.run)
        return "\n".join(filter(None, [*parts, self.figure(header)]))

    def explain(self, header: Header) -> str:
        """Return the whole explanation as plain text."""
        parts = [self.check["message"]]
        if self.run and (details := details_of(self.run)):
            parts.append(textwrap.indent(details, "  "))
        if figure := self.figure(header):
            parts.append(f"In {self.run['case'] if self.run else ''}:\n{figure}")
        if code := code_view(self.result, self.item, self.check):
            parts.append(code.as_text())
        if self.repair:
            parts.append(f"{repair_lead(self.item)}\n{self.repair}")
        if also := self.also_failed():
            parts.append("\n".join(["These fail too:", *(f"- {line}" for line in also)]))
        if self.check["hint"]:
            parts.append(f"Hint: {self.check['hint']}")
        if replay := self.replay(header):
            parts.append(f"Replay it: {replay}")
        return "\n\n".join(parts)


def check_name(item: ItemResult, check: CheckResult) -> str:
    """Return the name by which commands know a check."""
    return f"{item['id']}.{check['id']}"


def finding_of(result: Result, item: ItemResult, check: CheckResult) -> Finding:
    """Return the finding of one check that did not pass."""
    failed = sorted(
        (run for run in check["runs"] if "failure" in run), key=lambda run: "extra" not in run
    )
    return Finding(result, item, check, next(iter(failed), None))


def findings(result: Result) -> list[Finding]:
    """Return each cause once: syntax errors, then what public cases show, in their order."""
    causes: dict[str, Finding] = {}
    for item, check in sorted(
        checks_of(result), key=lambda p: (is_extra(*p), not _is_public(p[1]))
    ):
        if check["verdict"] in ("failed", "error"):
            failed = check["verdict"] == "failed"
            cause = check.get("cause", "")
            # Only a repair, or a fault such as a syntax error, can be one cause in several items.
            cause = f"{item['id']} {cause}" if failed and not check.get("mended") else cause
            if cause in causes:
                causes[cause].others.append(check_name(item, check))
            else:
                causes[cause] = finding_of(result, item, check)
    order = {item["id"]: at for at, item in enumerate(result["items"])}
    return sorted(
        causes.values(),
        key=lambda finding: (
            finding.is_extra,
            finding.check["mistake"] not in (SYNTAX_ERROR, COMPILE_ERROR),
            not _is_public(finding.check),
            order[finding.item["id"]],
        ),
    )


def _is_public(check: CheckResult) -> bool:
    return any("failure" in run and not run.get("hidden") for run in check["runs"])


def reasons(result: Result) -> dict[str, str]:
    """Return the reason to show beside each check, with each cause spelled out only once."""
    shown = {check_name(item, check): check["message"] for item, check in checks_of(result)}
    for finding in findings(result):
        shown |= dict.fromkeys(finding.others, f"{finding.likeness} {finding.name}.")
    return shown


def tests_of(check: CheckResult) -> list[tuple[str, str]]:
    """Return each public test of a check that has tests: its name, and how it went."""
    return [
        (run["case"], without_name(run) or f"ok: {run['title']}".rstrip(": "))
        for run in check["runs"]
        if "title" in run and not run.get("hidden")
    ]


def without_name(run: CaseRun) -> str:
    failure = run.get("failure", "")
    named = failure.startswith((f"{run['case']}: ", f"{run['case']} ("))
    return failure.removeprefix(run["case"]).lstrip(": ") if named else failure


def steps(check: CheckResult) -> str:
    """Return the steps against the cap."""
    return f"{check['steps']}/{check['cap']}" if check["cap"] else ""


def score_line(result: Result) -> str:
    """Return the total, in words where there is none."""
    if result["score"] is None:
        return "not graded"
    return f"{result['score']}/{result['max_score']}"


def credit_note(header: Header, item: ItemResult) -> str:
    """Return why the item has points that no passing check gave it, or may yet have."""
    checks = total(check["score"] for check in item["checks"])
    if "once_mended" in item:
        return (
            f"With its errors of syntax mended, the checks would earn {item['once_mended']}, so "
            f"the item keeps {item['before_gate']} of {item['max_score']}."
        )
    if item["before_gate"] > checks:
        return (
            f"The checks earned {checks}, but {small_edits(item)} would mend them all, so the "
            f"item keeps {item['before_gate']} of {item['max_score']}."
        )
    if item["slip"] and "slip_costs" in header and not header["hidden"]:
        return (
            f"These checks would pass with {small_edits(item)}. That earns nothing here: only the "
            "final grading can tell whether it holds on other cases too."
        )
    if any(c["score"] and c["verdict"] != "passed" and c["cap"] for c in item["checks"]):
        return (
            "Checks that did not pass earn a share, for the situations that were handled rightly."
        )
    return ""


def gate_note(item: ItemResult) -> str:
    """Return what a gate has taken from the item, if anything."""
    if item["graded"] == item["before_gate"]:
        return ""
    return f"The work earned {item['before_gate']}, but a gate cut that to {item['graded']}."


def is_penalised(result: Result) -> bool:
    """Return whether a late penalty counts in the score. None does in one that a person set."""
    raw = result["raw_score"]
    stands = raw is None or result["score"] == total([raw, -result["penalty"]])
    return bool(result["penalty_percent"]) and stands


def late_days_note(result: Result) -> list[str]:
    """Return a sentence on free late days, if the term has any."""
    if not (days := result.get("late_days")):
        return []
    late, balances = result.get("days_late", 0), days["balances"]
    used = f"{days['used'] or 'none'} used here"
    used += f", for work that is {plural(late, 'day')} late" if late else ""
    if not balances[1:]:
        left = f"you have {balances[0]['left']} of {balances[0]['total']} left"
    else:
        used += ". A group can use only as many as each member has"
        left = "; ".join(f"{one_line(b['name'])} has {b['left']} of {b['total']}" for b in balances)
    return [f"Free late days: {used}. After this assignment, {left}."]


def revealed(result: Result) -> list[Finding]:
    """Return each hidden case that failed, if those are shown by now."""
    return [
        Finding(result, item, check, run)
        for item, check in checks_of(result)
        for run in check.get("revealed", ())
    ]


def adjustments(header: Header, result: Result) -> list[str]:
    """Return why the score is not simply the sum of the checks, people's decisions aside."""
    notes = (
        (item, note)
        for item in result["items"]
        for note in (credit_note(header, item), gate_note(item))
    )
    lines = [f"{item['id']}: {text}" for item, text in notes if text]
    if result["penalty_percent"]:
        when = result["identity"].get("time")
        if "due" in result:
            when = f"{result['handed_in']}, due {result['due']}"
        lines.append(
            f"Handed in late ({when}): {result['raw_score']} less {result['penalty_percent']}% "
            f"({result['penalty']})."
        )
        if not is_penalised(result):
            lines[-1] += " The final score that was set replaces this."
    lines += late_days_note(result)
    extra = [item["id"] for item in result["items"] if item.get("bonus")]
    if extra := extra + [check_name(i, c) for i, c in checks_of(result) if c.get("bonus")]:
        lines.append(f"Extra credit, outside the {result['max_score']} points: {', '.join(extra)}.")
    graded = {item["id"]: item for item in result["items"]}
    for id, item in header["manual"].items() if graded else ():
        if id not in graded:
            lines.append(
                f"{id} is marked by hand. The final grade adds its {item['points']} points."
            )
        elif is_unmarked(graded[id]):
            lines.append(f"{id} is still to be marked by hand, for up to {item['points']} points.")
    if left_out := header["left_out"]:
        lines.append(
            f"Hidden tests were left out: {', '.join(left_out)}, worth {total(left_out.values())} "
            "more. The final grade adds them."
        )
    if not header["hidden"] and header["boards"] and result["items"]:
        lines.append("Hidden mazes were left out. The final grade adds them to the same checks.")
    elif header.get("cases_left_out") and result["items"]:
        lines.append("Hidden cases were left out. The final grade adds them to the same checks.")
    return lines
