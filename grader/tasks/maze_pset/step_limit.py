"""The check kind `step-limit`: the gate on example 3, where every step counts."""

from collections.abc import Iterator, Mapping
from typing import Any

from grader.api import (
    Case,
    Failure,
    Flag,
    Node,
    Student,
    Trace,
)
from grader.tasks.maze_pset.fairness import (
    compass_orders,
    random_runs,
    tremaux_moves,
    turning_orders,
)
from grader.tasks.maze_pset.phrases import phrases
from grader.tasks.maze_pset.rules import ALGORITHMS, first_breach
from grader.tasks.maze_pset.solvers import SolverCheck, require_end
from grader.tasks.maze_pset.walking import Caps, walk_alone

_OTHER_SEEDS = 10
_SAMPLES = 2000


class StepLimit(SolverCheck):
    options = (*SolverCheck.options, "steps", "run_on")

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        self.limit = node["steps"].integer(1)
        most = max(self.limit, node["run_on"].integer(1))  # to report the true count
        self.caps = Caps(most, most, most)

    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        student.memo.pop((self.role, case.data, self.caps, 0), None)  # `used_random` needs it run
        walk = walk_alone(student, self.role, case.data, self.caps)
        trace.walk, trace.printed = walk.ways, walk.printed
        trace.steps, trace.cap = len(walk.ways), self.limit
        try:
            require_end(walk, student, trace, "exit")
        except Failure as unfinished:
            raise self.at_first_wrong_move(unfinished, walk, trace) from None
        if trace.purpose == "grade" and not case.hidden and student.ask("used_random", expect=bool):
            self._warn_of_luck(case, student, trace)
        if trace.steps <= self.limit:
            return
        message = f"You took {trace.steps} steps; the limit is {self.limit}."
        if first_breach(ALGORITHMS[self.algorithm], walk):
            trace.wrong = self.limit + 1
            raise self.at_first_wrong_move(Failure(message, "over the step limit"), walk, trace)
        trace.flags.append(Flag("correct-over-limit", f"{trace.steps} of {self.limit} steps."))
        advice = "Another order of breaking ties will do."
        if len(walk.moves) <= self.limit:
            bumps = trace.steps - len(walk.moves)
            advice = f"But {bumps} of the steps were bumps: ask {phrases(student).ask_first} first."
        failure = Failure(
            f"{message} Your algorithm is right: every move obeys the rule. {advice}",
            "a right algorithm over the step limit",
        )
        failure.blameless = True
        raise failure

    def _warn_of_luck(self, case: Case, student: Student, trace: Trace) -> None:
        caps = Caps(self.limit, self.limit, self.limit)
        others = [
            walk_alone(student, self.role, case.data, caps, seed)
            for seed in range(1, _OTHER_SEEDS + 1)
        ]
        if any(not trace.walk.startswith(other.ways) for other in others):
            over = sum(other.end != "exit" for other in others)
            trace.flags.append("random-choices")
            trace.notes.append(
                f"Your result on {case.name} rests on random choices: with {_OTHER_SEEDS} other "
                f"seeds, {over} went over {self.limit} steps. Grading uses the same seed as "
                "`check`, but any edit can change your luck. Break ties in a fixed order."
            )

    def audit(self, cases: list[Case]) -> Iterator[tuple[bool, str]]:
        for case in cases if self.algorithm == "tremaux" else ():
            parts, passable = [], False
            for noun, orders in (("compass", compass_orders()), ("turning", turning_orders())):
                counts = {name: tremaux_moves(case.data, order) for name, order in orders}
                over = [name for name, count in counts.items() if count > self.limit]
                passable |= len(over) < len(counts)
                names = f" ({', '.join(over)})" if 0 < len(over) < 7 else ""
                parts.append(f"{len(over)} of {len(counts)} {noun} orders{names}")
            too_slow = sum(n > self.limit for n in random_runs(case.data, _SAMPLES)) / _SAMPLES
            yield (
                passable,
                f"the limit of {self.limit} on {case.name} fails these correct solvers: "
                f"{', '.join(parts)}, and {too_slow:.0%} of {_SAMPLES:,} random runs",
            )
