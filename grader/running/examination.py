"""All that the explaining of one failed item works with, and what a repair of it must pass."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from grader.explain.authorship import Authorship
from grader.model.editing import Editor
from grader.model.facts import Runs
from grader.model.results import CaseRun
from grader.model.submission import Discovery
from grader.running.checking import Outcomes
from grader.running.plan import Plan, PlannedCheck
from grader.running.trials import Step, Trials

_LONG = 400  # moves or calls in one case
Discover = Callable[[Mapping[str, str]], Discovery]  # finds the work in other versions of its files


def steps_to_pass(checks: list[PlannedCheck], outcomes: Outcomes) -> list[Step]:
    """Return all the cases of an item, the public ones first.

    A gate may fail a right algorithm, and a bonus need not be tried, so an edit must pass those
    only if nothing else is wrong.
    """
    least = max((one.urgency for one in checks if outcomes[one.key].failure), default=0)
    needed = [planned for planned in checks if planned.urgency >= least]
    steps = [Step(planned, case) for planned in needed for case in planned.cases]
    return sorted(steps, key=lambda step: step.case.hidden)


@dataclass
class Examination:
    item: str
    plan: Plan
    outcomes: Outcomes
    seen: Runs  # which has how every check went
    discover: Discover
    trials: Trials
    has_consulted_others: bool = False  # then the repair depends on the other items' checks

    @cached_property
    def checks(self) -> list[PlannedCheck]:
        return self.plan.checks_of(self.item)

    @cached_property
    def required(self) -> list[Step]:
        return steps_to_pass(self.checks, self.outcomes)

    @cached_property
    def steps(self) -> list[Step]:
        """Those of the required that run code."""
        return [step for step in self.required if step.planned.check.kind.runs_code]

    @cached_property
    def failing(self) -> list[Step]:
        return [
            step
            for step in self.steps
            if any(run.case is step.case for run in self.outcomes[step.planned.key].failed)
        ]

    @cached_property
    def passing(self) -> list[Step]:
        """A check that has passed before is not run again, and so has no runs here."""
        failing = set(self.failing)

        def has_run(step: Step) -> bool:
            outcome = self.outcomes[step.planned.key]
            return outcome.may_pass or any(case is step.case for case, _ in outcome.runs)

        return [step for step in self.steps if step not in failing and has_run(step)]

    @cached_property
    def long(self) -> set[Step]:
        """Those in which the work has made very many moves or calls."""
        return {
            step
            for step in self.steps
            for run in self._runs_of(step.planned)
            if run["case"] == step.case.name and run.get("steps", 0) > _LONG
        }

    @cached_property
    def fresh(self) -> list[Step]:
        checks = {step.planned.key: step.planned for step in self.steps}.values()
        return [Step(one, case, True) for one in checks for case in self.plan.fresh_cases(one)]

    @cached_property
    def tested(self) -> set[str]:
        """The names of the functions that the item's checks call."""
        roles, kinds = self.plan.assignment.roles, [one.check.kind for one in self.checks]
        called = [roles[id] for kind in kinds for id in kind.roles if not roles[id].module]
        uses = (names for kind in kinds for pair in kind.modules.values() for names in pair)
        return {name for role in called for name in (role.name, *role.methods)}.union(*uses)

    def editor_of(self, found: Discovery) -> Editor:
        editor = self.trials.runner.language.editor(found.files, self.plan.asked)
        assert editor
        return editor

    def authorship_of(self, editor: Editor) -> Authorship:
        return Authorship(editor, self.editor_of(Discovery(dict(self.plan.starter))))

    def rediscovered(self, found: Discovery, files: Mapping[str, str]) -> Discovery:
        """Return the work with these files, and with all that it has been forgiven."""
        return self.discover(files).forgiven(found.pardons)

    def objection(self, found: Discovery, files: Mapping[str, str]) -> Step | None:
        """Return a case for which these files are no repair. They are run as any work is.

        They must pass the item and its fresh cases, and all that the work passes in other items.
        """
        language, trials = self.trials.runner.language, self.trials
        self.has_consulted_others = True
        others = self._passed_elsewhere()
        edited = language.loader(self.rediscovered(found, files))
        steps = [*self.required, *self.fresh, *others]
        trials.close()
        trials.use(edited)
        try:
            for step in sorted(steps, key=lambda step: step.planned.check.kind.runs_code):
                if not trials.run(step):
                    continue
                if step not in others:
                    return step
                trials.close()  # that item may have passed only as a forgiven copy
                trials.use(language.loader(found))
                if not trials.run(step):
                    return step
                trials.close()
                trials.use(edited)
            return None
        finally:
            trials.close()

    def _runs_of(self, planned: PlannedCheck) -> list[CaseRun]:
        return self.seen["checks"][self.plan.hashes[planned.key]]["runs"]

    def _passed_elsewhere(self) -> dict[Step, None]:
        """Return the cases that pass and are not required, such as those of other items."""
        passed, required = [], set(self.required)
        for planned in self.plan.checks:
            runs = self._runs_of(planned)
            names = {run["case"] for run in runs} - {r["case"] for r in runs if "failure" in r}
            passed += [Step(planned, case) for case in planned.cases if case.name in names]
        return dict.fromkeys(step for step in passed if step not in required)
