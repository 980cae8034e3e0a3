"""The check kinds that walk a solver through mazes under a cap on its moves."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any, ClassVar, NoReturn

from grader.api import (
    COMPASS,
    Case,
    Failure,
    Maze,
    Mazes,
    Node,
    Place,
    Student,
    Trace,
)
from grader.tasks.maze_pset.debugging import walk_script
from grader.tasks.maze_pset.diagnosis import circle, diagnose
from grader.tasks.maze_pset.fairness import most_moves, start_is_ambiguous
from grader.tasks.maze_pset.phrases import phrases
from grader.tasks.maze_pset.rooms import PsetCheck
from grader.tasks.maze_pset.rules import ALGORITHMS, Breach, at_most_twice, first_breach
from grader.tasks.maze_pset.shared_state import SHARED_STATE, shared_state
from grader.tasks.maze_pset.shares import share_of
from grader.tasks.maze_pset.spots import START
from grader.tasks.maze_pset.walking import Caps, Walk, walk_alone, walk_in_pair

_THE_RULE = "a move against the rule"


class SolverCheck(PsetCheck):
    options: ClassVar[tuple[str, ...]] = ("mazes", "algorithm")

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        self.catalogue = Mazes.of(node, sections)
        self.listed = node["mazes"]
        self.sets = self.catalogue.select(self.listed)
        self.algorithm = node["algorithm"].choice(ALGORITHMS)

    def unfairness(self, maze: Maze) -> str | None:
        """Return why a correct solver could fail this check on the maze, if it could."""
        if not maze.solvable:
            return "has no exit that can be reached"
        if self.algorithm == "left-hand" and not all(
            maze.exit in maze.circuit(first) for first in maze.rooms[START]
        ):
            return "has an exit that a right wall follower can miss (generate with `exit: wall`)"
        return None

    def can_judge(self, maze: Maze) -> bool:
        """Return whether every correct solver keeps the rule, move by move, in this maze."""
        return self.algorithm == "left-hand" or not start_is_ambiguous(maze)

    def rule_breach(self, walk: Walk) -> Breach | None:
        """Return the first move that breaks the algorithm's rule, where that can be judged."""
        return first_breach(ALGORITHMS[self.algorithm], walk) if self.can_judge(walk.maze) else None

    def show_first_wrong_move(self, walk: Walk, trace: Trace) -> None:
        """Point the trace at where the walk first breaks the rule, whatever this check judges."""
        if breach := self.rule_breach(walk):
            trace.wrong, trace.flaw, trace.expected = breach.step, breach.message, breach.expected
        trace.wrong_call = trace.wrong

    def at_first_wrong_move(self, caught: Failure, walk: Walk, trace: Trace) -> Failure:
        """Return the failure of a walk, with the broken rule as its root if that is what it is."""
        failure = copy(caught)  # a walk's own failure serves every check that shares the walk
        if not failure.fault and (self.rule_breach(walk) or not self.can_judge(walk.maze)):
            failure.root = _THE_RULE
        self.show_first_wrong_move(walk, trace)
        return failure

    def cases(self, seed: str | None) -> list[Case]:
        cases = self.catalogue.cases(self.sets, seed)
        for case in cases:
            if problem := self.unfairness(case.data):
                raise self.listed.error(f"'{case.name}' {problem}. Use it in another check.")
        return cases

    def other_case(self, name_or_file: str) -> Case | None:
        return self.catalogue.find(name_or_file)

    def debug_script(self, case: Case, places: Mapping[str, Place], wrong: int | None) -> str:
        return walk_script(case.data, places[self.role], wrong)


class CappedCheck(SolverCheck):
    options: ClassVar[tuple[str, ...]] = (*SolverCheck.options, "cap", "bumps")
    hidden_patience = 1  # how many times the cap a hidden maze allows

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        cap = re.fullmatch(r"([1-9]\d{0,5})( per passage)?", node["cap"].text().strip())
        if not cap:
            raise node["cap"].error("write a number of moves, such as `100` or `3 per passage`.")
        self.cap, self.per_passage = int(cap[1]), bool(cap[2])
        self.bumps = node["bumps"].integer(0, 100)

    def caps(self, maze: Maze) -> Caps:
        """Return how far a solver may go."""
        moves = self.cap * (maze.passages if self.per_passage else 1)
        home = self.algorithm == "tremaux" and not maze.solvable
        return Caps(moves, self.bumps, moves * (self.bumps + 1), stop_at_home=home)

    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        caps = self.caps(case.data)
        walk = walk_alone(student, self.role, case.data, caps)
        if case.hidden and walk.end == "cap" and self.hidden_patience > 1:
            # A hidden maze is there to stop hard-coding. Luck must not decide for a slow solver.
            caps = caps._replace(
                moves=caps.moves * self.hidden_patience,
                steps=caps.steps * self.hidden_patience,
            )
            walk = walk_alone(student, self.role, case.data, caps)
        trace.walk, trace.printed = walk.ways, walk.printed
        trace.steps, trace.cap = len(walk.moves), caps.moves
        try:
            self.judge_walk(walk, case, student, trace)
        except Failure as caught:
            if caught.mistake == SHARED_STATE:
                raise
            failure = self.at_first_wrong_move(caught, walk, trace)
            if trace.purpose == "grade" and self._costs_once(walk, case, student):
                failure.once = f"{self.role}: {_THE_RULE}"
            raise failure from None
        if trace.purpose == "grade" and not case.hidden:
            self.show_first_wrong_move(walk, trace)

    def _costs_once(self, walk: Walk, case: Case, student: Student) -> bool:
        """Return whether this shows a broken rule or, if it is hidden, could be excused by one.

        A solver that is hard-coded for the public mazes cannot be.
        """
        if not case.hidden:
            return bool(self.rule_breach(walk))
        seeds = None, str(case.data.rooms)
        return all(share_of(self.algorithm, student, self.role, seed) > 0.1 for seed in seeds)

    @abstractmethod
    def judge_walk(self, walk: Walk, case: Case, student: Student, trace: Trace) -> None:
        """Return if the solver's walk passes this check; raise Failure if not."""

    def share(self, student: Student, seed: str | None, failure: Failure | None) -> float:
        if failure and failure.mistake == SHARED_STATE:
            return 0
        share = share_of(self.algorithm, student, self.role, seed)
        # If every situation goes right, this check has found a fault of some other kind.
        return 0 if share == 1 and not seed else share

    def audit(self, cases: list[Case]) -> Iterator[tuple[bool, str]]:
        needs = [(most_moves(c.data, self.algorithm), self.caps(c.data).moves, c) for c in cases]
        need, cap, case = max(needs, key=lambda row: row[0] / row[1])
        yield need <= cap, f"cap {cap} on {case.name}; a correct solver needs at most {need}"
        if self.bumps < 3:
            yield False, f"bumps is {self.bumps}; feeling for walls in a dead end takes 3"


class Arrives(CappedCheck):
    """The solver reaches the exit."""

    hidden_patience = 5

    def judge_walk(self, walk: Walk, case: Case, student: Student, trace: Trace) -> None:
        require_end(walk, student, trace, "exit")


class Explores(CappedCheck):
    """With no exit, the solver visits every room and comes back to the start."""

    def unfairness(self, maze: Maze) -> str | None:
        if self.algorithm != "tremaux":
            return "cannot be explored by a wall follower"
        return "has an exit" if maze.solvable else _unfair_home(maze)

    def judge_walk(self, walk: Walk, case: Case, student: Student, trace: Trace) -> None:
        require_end(walk, student, trace, "home")
        seen = {near for *_, near in walk.moves}
        if missed := [spot for spot in walk.maze.distances if spot not in seen]:
            trace.wrong = len(walk.ways)
            rooms = f"{len(missed)} rooms" if missed[1:] else "1 room"
            raise Failure(
                f"This maze has no exit. You came back to the start at step {trace.wrong}, but "
                f"never saw {rooms}, such as {missed[0]}.",
                "rooms left unexplored",
            )


class KeepsRule(CappedCheck):
    """Every move obeys the algorithm."""

    def unfairness(self, maze: Maze) -> str | None:
        return None if maze.solvable or self.algorithm == "left-hand" else _unfair_home(maze)

    def cases(self, seed: str | None) -> list[Case]:
        return [case for case in super().cases(seed) if self.can_judge(case.data)]

    def breach(self, walk: Walk) -> Breach | None:
        """Return the first wrong move."""
        return self.rule_breach(walk)

    def judge_walk(self, walk: Walk, case: Case, student: Student, trace: Trace) -> None:
        if self.can_judge(case.data) and (breach := self.breach(walk)):
            trace.wrong, explains = breach.step, trace.purpose == "grade" and not case.hidden
            mistake, words = (explains and self._name_it(student)) or (breach.mistake, "")
            raise Failure(f"{words} {breach.message}".strip(), mistake)
        ends = ["exit", "home"]
        if self.algorithm == "left-hand":  # a right one may go round until the cap
            ends.append("cap")
        require_end(walk, student, trace, *ends)

    def _name_it(self, student: Student) -> tuple[str, str] | None:
        mazes = [case.data for case in self.cases(None)]
        walks = [walk_alone(student, self.role, maze, self.caps(maze)) for maze in mazes]
        if named := diagnose(self.algorithm, walks):
            return named
        again = walk_alone(student, self.role, mazes[-1], self.caps(mazes[-1]), seed=1)
        larger = walks[len(walks) // 2 :]  # chance often gets through a tiny maze
        if again.ways != walks[-1].ways and sum(not self.breach(walk) for walk in larger) < 2:
            return "moves made at random", "Your solver wanders at random."
        return None


class AtMostTwice(KeepsRule):
    """No passage is walked more than twice."""

    def breach(self, walk: Walk) -> Breach | None:
        return first_breach(at_most_twice, walk)

    def _name_it(self, student: Student) -> None:
        """That is for the check of the rule."""


class Independent(CappedCheck):
    """Two solvers in the same rooms each do as well as one alone."""

    options = (*CappedCheck.options, "lead")

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        self.lead = node["lead"].integer(1, 1000)

    def unfairness(self, maze: Maze) -> str | None:
        closed = self.algorithm == "tremaux" and not maze.solvable
        return _unfair_home(maze) if closed else super().unfairness(maze)

    def judge_walk(self, walk: Walk, case: Case, student: Student, trace: Trace) -> None:
        require_end(walk, student, trace, "exit", "home")
        # A solver that breaks the rule by itself has paid for that already.
        mazes = [case.data, *(public.data for public in self.cases(None))]
        alone = (walk_alone(student, self.role, maze, self.caps(maze)) for maze in mazes)
        judged = not any(map(self.rule_breach, alone))
        pair = walk_in_pair(student, self.role, case.data, self.caps(case.data), self.lead)
        for which, shared in sorted(enumerate(pair), key=lambda entry: not entry[1].failure):
            breach = self.rule_breach(shared) if judged else None
            if breach or shared.end != walk.end:
                trace.walk, trace.steps, trace.printed = shared.ways, len(shared.moves), []
                trace.wrong, trace.expected = (
                    breach and breach.step,
                    breach.expected if breach else "",
                )
                raise shared_state(student, ("first", "second")[which], shared.failure or breach)


def _unfair_home(maze: Maze) -> str | None:
    if len(maze.rooms[START]) > 1:
        return "has no exit, so its start must have just one door"
    return None


def require_end(walk: Walk, student: Student, trace: Trace, *ends: str) -> None:
    """Fail, saying why, unless the walk ended in one of these ways."""
    if walk.end not in ends:
        _fail_unfinished(walk, student, trace)


def _fail_unfinished(walk: Walk, student: Student, trace: Trace) -> NoReturn:
    if walk.failure:
        trace.wrong = len(walk.ways) + 1
        raise walk.failure
    if walk.end == "bumps" or not walk.moves:
        trace.wrong = len(walk.ways)
        bumps = len(walk.ways) - (walk.moves[-1][0] if walk.moves else 0)
        raise Failure(
            f"In {walk.spot} you walked into a wall {bumps} times in a row, last to the "
            f"{COMPASS[walk.ways[-1]].name}. Ask {phrases(student).ask_first} first.",
            "walking into walls",
        )
    goal = "reached the exit" if walk.maze.solvable else "come back to the start"
    message = f"After {len(walk.moves)} moves you had not {goal}."
    if not (repeat := circle(walk)):
        raise Failure(message, "no arrival within the cap")
    step, spots = repeat
    route = ", ".join(map(str, spots[:4])) + (f" and {len(spots) - 4} more" if spots[4:] else "")
    raise Failure(f"{message} From step {step} you are circling through {route}.", "circling")
