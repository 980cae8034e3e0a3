"""Explains the failed items of one piece of work, after mending what keeps it from compiling."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache

from grader.explain.suspects import Ran
from grader.languages.runner import Runner
from grader.model.facts import Explained, Runs
from grader.model.submission import Discovery
from grader.running.checking import Outcomes
from grader.running.examination import Discover, Examination
from grader.running.explaining import explain_item, explain_syntax_repair
from grader.running.forgiving import run_forgiving, version_to_explain
from grader.running.mending import Mend, mend, owner_of
from grader.running.observed import check_seen
from grader.running.plan import Plan
from grader.running.trials import Step, Trials

_MOST_RECORDED = 12  # cases of an item


class Explainer:
    def __init__(
        self,
        found: Discovery,
        plan: Plan,
        runner: Runner,
        outcomes: Outcomes,
        seen: Runs,
        discover: Discover,
    ) -> None:
        self._found = self._fixed = found  # the second, with its syntax errors mended
        self._plan, self._runner, self._seen, self._discover = plan, runner, seen, discover
        self._outcomes = self._fixed_outcomes = outcomes
        self._mends: dict[str, list[Mend]] = {}  # by the item in whose code they are
        self._regraded: list[str] = []  # the items that count as they went once mended

    def mend_errors(self) -> None:
        """Grade the items again that another item's syntax or compile error has stopped."""
        plan, runner = self._plan, self._runner
        self._fixed, mends = mend(self._found, plan, self._outcomes, runner, self._discover)
        editor = runner.language.editor(self._fixed.files, plan.asked)
        if not (mends and editor):
            return
        lines_of = cache(self._lines_of)
        owners = [owner_of(one, editor, self._fixed.renamed(), plan, lines_of) for one in mends]
        for owner, one in zip(owners, mends, strict=True):
            self._mends.setdefault(owner, []).append(one)
        stopped = [item for item in plan.item_ids if any(item in one.error.items for one in mends)]
        checks = [planned for item in stopped for planned in plan.checks_of(item)]
        self._fixed_outcomes = dict(self._outcomes)
        run_forgiving(checks, self._fixed, plan, runner, self._fixed_outcomes)
        if plan.assignment.slip_costs is None:
            return
        self._regraded = [item for item in stopped if item not in owners]
        for planned in (planned for planned in checks if planned.item.id in self._regraded):
            outcome = self._fixed_outcomes[planned.key]
            self._seen["checks"][plan.hashes[planned.key]] = check_seen(planned, outcome, plan)
        for owner, (error, edit) in zip(owners, mends, strict=True):
            if others := [item for item in error.items if item in self._regraded]:
                where = self._found.where(*(error.at if edit.is_makeshift else edit.at))
                self._seen["notes"].append(
                    f"The error at {where} counts against {owner} alone. It was "
                    f"{'set aside' if edit.is_makeshift else 'mended'} in order to grade "
                    f"{', '.join(others)}."
                )

    def explain(self, item: str) -> Explained:
        """Return the suspect lines of an item and its repair, if it has failed."""
        regraded, files = item in self._regraded, self._found.files
        outcomes = self._fixed_outcomes if regraded else self._outcomes
        failed = any(outcomes[one.key].failure for one in self._plan.checks_of(item))
        if not (self._plan.explains and failed):
            return {"suspects": [], "repair": None, "focus": {}}
        if made := [one.edit for one in self._mends.get(item, ())]:
            with self._examining(item, self._fixed, self._fixed_outcomes) as (exam, version):
                if why := explain_syntax_repair(exam, version, made, files):
                    return why
        found = self._fixed if regraded else self._found
        with self._examining(item, found, outcomes) as (exam, version):
            why = explain_item(exam, version)
        if exam.has_consulted_others:
            why["beside"] = self._plan.hash
        if made and not any(edit.is_makeshift for edit in made):
            why["errors"] = len(made)
            why["without_errors"] = {
                one.check.id: check_seen(one, self._fixed_outcomes[one.key], self._plan)
                for one in self._plan.checks_of(item)
            }
        return why

    def _lines_of(self, item: str) -> list[Ran]:
        """Return the lines of the fixed work that each of the item's first cases runs."""
        checks = (one for one in self._plan.checks_of(item) if one.check.kind.runs_code)
        steps = sorted(
            (Step(one, c) for one in checks for c in one.cases), key=lambda s: s.case.hidden
        )
        with closing(Trials(self._runner, self._runner.language.loader(self._fixed))) as trials:
            recordings = [trials.record(self._fixed, step) for step in steps[:_MOST_RECORDED]]
        return [{at: n for call in one.calls for at, n in call.items()} for one in recordings]

    @contextmanager
    def _examining(
        self, item: str, found: Discovery, outcomes: Outcomes
    ) -> Iterator[tuple[Examination, Discovery]]:
        own = [outcomes[planned.key] for planned in self._plan.checks_of(item)]
        loader = max(own, key=lambda one: (bool(one.loader), bool(one.failure))).loader
        assert loader
        with closing(Trials(self._runner, loader)) as trials:
            exam = Examination(item, self._plan, outcomes, self._seen, self._discover, trials)
            yield exam, version_to_explain(found, own)
