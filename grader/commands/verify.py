"""Proves an assignment: the model solution, the starter, the samples and the caps."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from grader.commands import console, options
from grader.core.assignment import Assignment
from grader.core.errors import UsageError
from grader.core.files import DATA
from grader.core.node import Node
from grader.core.results import Result, checks_of
from grader.core.submission import Submission
from grader.core.yaml_file import read_yaml
from grader.grading.grade import grade, runner_for
from grader.grading.plan import Plan, make_plan
from grader.intake.classes import contents
from grader.intake.collect import collect, own_entry, read_submission
from grader.intake.tree import open_download
from grader.reports.findings import findings
from grader.rubric.load import DEFAULT, load_assignment
from grader.sandbox.cores import one_core

SAMPLES_FORMAT = 1
Claim = tuple[bool, str]
Grader = Callable[[Submission], tuple[Result, Result]]  # as `grade` would, and as `check` would


def configure(parser: ArgumentParser) -> None:
    options.add_assignment(parser)
    parser.add_argument("--seed", default="verify", metavar="S", help="for the hidden mazes")


def run(given: Namespace) -> int:
    # An installed wheel has no solutions, so the course folder's own files come first.
    name = given.assignment or DEFAULT
    here = Path("configs", f"{name}.yaml")
    assignment = load_assignment(here if here.is_file() else name)
    for key, path in assignment.folders.items():
        if not path.exists() and path.resolve().is_relative_to(DATA):
            assignment.folders[key] = path.resolve().relative_to(DATA)
    for key in ("solution", "starter"):
        if not (key in assignment.folders and assignment.folders[key].exists()):
            raise UsageError(
                f"{name}: its {key} is not here. Run `verify` in the grader's repository, or "
                f"name the folder with `{key}:` in the assignment's YAML."
            )
    plans = make_plan(assignment, given.seed, True), make_plan(assignment, None, True)
    failed = 0
    with one_core(), closing(runner_for(plans[0])) as runner:

        def both(submission: Submission) -> tuple[Result, Result]:
            return grade(submission, plans[0], runner), grade(submission, plans[1], runner)

        for holds, text in _claims(assignment, plans[0], both):
            console.say(f"{'ok  ' if holds else 'FAIL'}  {text}")
            failed += not holds
    console.say(f"\n{assignment.id}: {f'{failed} of these failed' if failed else 'all holds'}.")
    return int(bool(failed))


def _claims(assignment: Assignment, plan: Plan, both: Grader) -> Iterator[Claim]:
    for folder, wanted in (("solution", assignment.points), ("starter", 0)):
        final, public = both(read_submission(assignment.folders[folder], assignment))
        holds = final["score"] == public["score"] == wanted
        why = "" if holds else f", not {wanted}. {_first_cause(final)}"
        yield holds, f"the {folder} scores {final['score']}{why}"
    for planned in plan.checks:
        for holds, text in planned.check.kind.audit(list(planned.cases)):
            yield holds, f"{'.'.join(planned.key)}: {text}"
    if "samples" in assignment.folders:
        yield from _samples(assignment, assignment.folders["samples"], both)


def _first_cause(result: Result) -> str:
    return next((f"{f.name}: {f.check['message']}" for f in findings(result)), "")


def _samples(assignment: Assignment, path: Path, both: Grader) -> Iterator[Claim]:
    root = read_yaml(path).only("format", "samples")
    root.require_format(SAMPLES_FORMAT)
    records = root["samples"].mapping()
    for file in contents(open_download(path.with_suffix(""))):
        entry = own_entry(file)
        if record := records.pop(entry.id, None):
            final, public = both(collect(entry, assignment.language))
            wrong = list(_differences(assignment, record, final, public))
            yield (
                not wrong,
                f"sample {entry.id} scores {final['score']}{''.join(f'; {w}' for w in wrong)}",
            )
        else:
            yield False, f"sample {entry.id} has no record in {path}"
    for name, record in records.items():
        yield False, str(record.error(f"there is no sample called {name}."))


def _differences(
    assignment: Assignment, record: Node, final: Result, public: Result
) -> Iterator[str]:
    record.only("score", "items", "says", "flags")
    if final["score"] != record["score"].number():
        yield f"{record['score'].number()} is recorded"
    # An item that is not named must have full marks: no mistake may cost in another item.
    wanted = {item.id: item.points for item in assignment.items}
    named = record.get("items", {}).only(*wanted).mapping()
    wanted |= {id: node.number() for id, node in named.items()}
    for item in final["items"]:
        if item["before_gate"] != wanted[item["id"]]:
            yield f"{item['id']} earns {item['before_gate']}, not {wanted[item['id']]}"
    for full, alone in zip(final["items"], public["items"], strict=True):
        if full["before_gate"] < alone["before_gate"] == alone["max_score"]:
            yield f"only hidden mazes show the mistake in {full['id']}"
    said = "\n".join([*(check["message"] for _, check in checks_of(public)), *public["notes"]])
    for phrase in record.get("says", []).sequence():
        if phrase.text() not in said:
            yield f"`check` does not say '{phrase.text()}' ({_first_cause(public)})"
    if final["score"] != final["max_score"] and "says" not in record:
        yield "it loses points, so record with `says` what it must be told"
    flags = sorted(flag.text() for flag in record.get("flags", []).sequence())
    if final["flags"] != flags:
        yield f"its flags are {final['flags']}, not {flags}"
