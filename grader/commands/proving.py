"""The claims that `verify` makes of an assignment, each with whether it holds."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from grader.commands.agreement import Difference, compare
from grader.commands.init import student_files
from grader.commands.leaks import leaks
from grader.commands.mutants import advice_from_mutants
from grader.lms.downloads.classes import contents
from grader.lms.downloads.collect import collect, own_entry, read_submission
from grader.lms.downloads.tree import open_download
from grader.model.assignment import Assignment
from grader.model.faults import COMPILE_ERROR, SYNTAX_ERROR
from grader.model.node import Node
from grader.model.points import total
from grader.model.results import ItemResult, Result, checks_of
from grader.model.submission import Submission
from grader.model.text import plural
from grader.model.yaml_file import read_yaml
from grader.running.observing import discover, run_and_grade, runner_for
from grader.running.plan import Plan, make_plan
from grader.running.pool import local_pool
from grader.running.task import PackedPlan
from grader.sandbox import cores
from grader.views.findings import findings

SAMPLES_FORMAT = 1
_MAY_GO_UNRECORDED = "forgiven", "low-for-an-attempt"
# The least and the most of an item, before any gate, that each sort of mistake must keep
_BANDS = {"slip": (0.5, 0.999), "other-algorithm": (0.001, 0.999), "no-algorithm": (0, 0.1)}
Claim = tuple[bool | None, str]  # None for advice


class Graded(NamedTuple):
    public: Result  # as `check` gives it
    finals: list[Result]  # as `grade` does, on each seed
    compared: Mapping[str, int]  # tests that were also run under plain pytest or JUnit
    differences: list[Difference]


def claims(assignment: Assignment, seed: str, seed_count: int) -> Iterator[Claim]:
    """Yield the claims about the solution, the starter, the caps and the samples."""
    if leak := next(leaks(assignment, student_files(assignment)), None):
        yield False, f"students would be handed too much: {leak}"
        return
    seeds = [seed, *(f"{seed}-{number}" for number in range(2, seed_count + 1))]
    plans = [make_plan(assignment, one, unconfined=True) for one in (None, *seeds)]
    own = [read_submission(assignment.folders[key], assignment) for key in ("solution", "starter")]
    path = assignment.folders.get("samples")
    records, samples = _read_samples(path, assignment) if path else ({}, [])
    recorded = [sample for sample in samples if sample.id in records]
    packed = [PackedPlan.of(plan) for plan in plans]  # now, since using a plan fills its caches
    with local_pool(min(cores.count(), len(own + recorded))) as (pool, _):
        results = pool.map(partial(_grade_on_every_seed, packed), own + recorded)
        yield from _of_the_solution(solution := next(results), plans[1], own[0])
        yield from _agreement("the solution", solution)
        starter = next(results)
        odd = next((r for r in (*starter.finals, starter.public) if r["score"] != 0), None)
        yield (
            not odd,
            f"the starter scores {odd['score']}, not 0. {' '.join(odd['notes'])}".strip()
            if odd
            else "the starter scores 0",
        )
        yield from _agreement("the starter", starter)
        for planned in plans[1].checks:
            for holds, text in planned.check.kind.audit(list(planned.cases)):
                yield holds, f"{'.'.join(planned.key)}: {text}"
        for sample, graded in zip(recorded, results, strict=True):
            record = records[sample.id]
            wrong = list(chain(_differences(assignment, record, graded), _unfairness(graded)))
            score = graded.finals[0]["score"]
            yield not wrong, f"sample {sample.id} scores {score}{''.join(f'; {w}' for w in wrong)}"
            yield from _agreement(f"sample {sample.id}", graded)
    for sample in samples:
        if not records.pop(sample.id, None):
            yield False, f"sample {sample.id} has no record in {path}"
    for name, record in records.items():
        yield False, str(record.error(f"there is no sample called {name}."))


def _of_the_solution(graded: Graded, plan: Plan, solution: Submission) -> Iterator[Claim]:
    """A wheel has no solutions, so a course may have none for the items that it inherits."""
    missing = discover(solution, plan).renamed().missing
    absent = [
        item.id
        for item in plan.assignment.items
        if item.built_in and all(check.kind.role in missing for check in item.checks)
    ]
    for result in (*graded.finals, graded.public):
        own = (item for item in result["items"] if item["id"] not in absent)
        wanted = total(map(_with_every_bonus, own))
        if result["score"] != wanted:
            result["items"] = [item for item in result["items"] if item["id"] not in absent]
            yield (
                False,
                f"the solution scores {result['score']}, not {wanted}. {_first_cause(result)}",
            )
            return
    yield True, f"the solution scores {graded.finals[0]['score']}"
    if manual := [item.id for item in plan.assignment.items if item.manual]:
        yield None, f"that is the automatic part; the rest is marked by hand: {', '.join(manual)}"
    if absent:
        yield (
            None,
            f"it has nothing for the built-in {', '.join(absent)}, so that is not proven here",
        )
    yield from ((None, line) for line in advice_from_mutants(solution, plan))


def _with_every_bonus(item: ItemResult) -> float:
    return total([item["max_score"], *(c["max_score"] for c in item["checks"] if c.get("bonus"))])


def _agreement(whose: str, graded: Graded) -> Iterator[Claim]:
    """A difference that has a known reason is only told."""
    for difference in graded.differences:
        yield None if difference.reason else False, f"for {whose}, {difference}"
    for tool, count in graded.compared.items() if not graded.differences else ():
        yield True, f"for {whose}, plain {tool} agrees on {plural(count, 'test')}"


def _read_samples(path: Path, assignment: Assignment) -> tuple[dict[str, Node], list[Submission]]:
    root = read_yaml(path).only("format", "samples")
    root.require_format(SAMPLES_FORMAT)
    files = contents(open_download(path.with_suffix("")))
    return root["samples"].mapping(), [
        collect(own_entry(file), assignment.language, assignment.opens_data) for file in files
    ]


def _grade_on_every_seed(packed: list[PackedPlan], submission: Submission) -> Graded:
    """Only `check` and the first seed search for a repair. The others try what that found."""
    plans = [one.unpacked() for one in packed]
    if all(
        one.check.kind.scores_each_case or not one.check.kind.runs_code for one in plans[1].checks
    ):
        plans = plans[:2]  # no seed changes anything
    with closing(runner_for(plans[0])) as runner:
        public, first = (run_and_grade(submission, plan, runner) for plan in plans[:2])
        found = {item["id"]: item["repair"] for item in first["items"] if item["repair"]}
        mends = any(c["mistake"] in (SYNTAX_ERROR, COMPILE_ERROR) for _, c in checks_of(first))
        again = (replace(plan, repairs=found, explains=bool(found or mends)) for plan in plans[2:])
        others = [run_and_grade(submission, plan, runner) for plan in again]
    return Graded(public, [first, *others], *compare(submission, first, plans[1]))


def _first_cause(result: Result) -> str:
    return next(
        (f"{f.name}: {f.check['message']}" for f in findings(result)), " ".join(result["notes"])
    )


def _differences(assignment: Assignment, record: Node, graded: Graded) -> Iterator[str]:
    """Yield each way in which a sample's result is not as it is recorded."""
    public, final = graded.public, graded.finals[0]
    record.only("score", "items", "band", "line", "says", "flags")
    if final["score"] != record["score"].number():
        yield f"{record['score'].number()} is recorded"
    # An item that is not named must have full marks: no mistake may cost in another item.
    wanted = {item.id: item.points for item in assignment.items}
    wanted |= {item["id"]: _with_every_bonus(item) for item in final["items"]}
    named = record.get("items", {}).only(*wanted).mapping()
    wanted |= {id: node.number() for id, node in named.items()}
    for item in final["items"]:
        if item["before_gate"] != wanted[item["id"]]:
            yield f"{item['id']} earns {item['before_gate']}, not {wanted[item['id']]}"
        if "band" in record and item["id"] in named:
            yield from _outside_band(item, record["band"].choice(_BANDS))
    suspects = {f"{at['file']}:{at['line']}" for item in public["items"] for at in item["suspects"]}
    for line in record.get("line", []).sequence():
        if line.text() not in suspects:
            yield f"{line.text()} is not among the suspects ({', '.join(sorted(suspects))})"
    said = "\n".join([*(check["message"] for _, check in checks_of(public)), *public["notes"]])
    for phrase in record.get("says", []).sequence():
        if phrase.text() not in said:
            yield f"`check` does not say '{phrase.text()}' ({_first_cause(public)})"
    if final["score"] != total(map(_with_every_bonus, final["items"])) and "says" not in record:
        yield "it loses points, so record with `says` what it must be told"
    flags = sorted(flag.text() for flag in record.get("flags", []).sequence())
    if flags != [
        flag for flag in final["flags"] if flag in flags or flag not in _MAY_GO_UNRECORDED
    ]:
        yield f"its flags are {final['flags']}, not {flags}"


def _outside_band(item: ItemResult, band: str) -> Iterator[str]:
    least, most = _BANDS[band]
    if not least * item["max_score"] <= item["before_gate"] <= most * item["max_score"]:
        yield f"{item['before_gate']} of {item['max_score']} is outside the band {band}"


def _unfairness(graded: Graded) -> Iterator[str]:
    """Yield each way in which hidden cases tell more than public ones, or chance decides."""
    shown = {
        (item["id"], c["id"]) for item, c in checks_of(graded.public) if c["verdict"] != "passed"
    }
    run = {(item["id"], check["id"]) for item, check in checks_of(graded.public)}
    surprises = {
        f"{item['id']}.{check['id']}"
        for final in graded.finals
        for item, check in checks_of(final)
        if check["verdict"] in ("failed", "error") and (item["id"], check["id"]) in run - shown
        if "hidden_parts" not in check  # hidden tests are meant to tell more
    }
    if surprises:
        yield f"only hidden mazes show the mistake in {', '.join(sorted(surprises))}"
    scores = {tuple(item["before_gate"] for item in final["items"]) for final in graded.finals}
    if len(scores) > 1:
        yield f"its score depends on the seed ({', '.join(str(sum(s)) for s in sorted(scores))})"
