"""The check kind `dig`. Each aspect judges one promise of `dig`, and ignores the others."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from grader.api import (
    COMPASS,
    Case,
    Dice,
    Failure,
    Mazes,
    Node,
    Place,
    Student,
    Trace,
)
from grader.tasks.maze_pset.debugging import dig_script
from grader.tasks.maze_pset.phrases import Phrases, phrases
from grader.tasks.maze_pset.rooms import PsetCheck, Scene, observe, ready_rooms
from grader.tasks.maze_pset.spots import START, Dig, Spot
from grader.tasks.own_classes import ours_then_theirs


@dataclass
class Dug:
    """One call of `dig`, and the maze on either side of it."""

    spot: Spot
    way: str
    source: int
    before: Scene
    after: Scene
    words: Phrases

    @property
    def call(self) -> str:
        return f"Digging {COMPASS[self.way].name} from {self.spot}"

    @property
    def target(self) -> Spot:
        return COMPASS[self.way].beside(self.spot)

    @property
    def result(self) -> int:
        number = self.after.returned(self.call)
        if number == self.source:
            raise Failure(f"{self.call} returned that same room.", "the old room returned")
        return number

    @property
    def wrong_old_room(self) -> bool:
        """Whether it gave back no room, or its own, for one that exists. `existing` charges."""
        no_other = isinstance(self.after.result, str) or self.after.result == self.source
        return no_other and self.before.number_at(self.target) is not None

    @property
    def flipped(self) -> bool:
        """Whether it dug south for north, or the reverse. Only `position` charges for that."""
        opposite = COMPASS[COMPASS[self.way].back].beside(self.spot)
        return self.way in "NS" and self.after.rooms[self.result].spot == opposite


def _position(dug: Dug) -> None:
    room = dug.after.rooms[dug.result]
    if room.spot != dug.target:
        raise Failure(
            f"{dug.call} gave a room at {room.spot}, not at {dug.target}."
            + (" North is y + 1: you have north and south swapped." if dug.flipped else ""),
            "y flipped" if dug.flipped else "wrong coordinates",
        )
    if not room.in_maze:
        message = f"{dug.call} gave a room that is not in the maze. {dug.words.add_it}"
        raise Failure(message, "a room left out")


def _walls(dug: Dug) -> None:
    if dug.wrong_old_room:
        return
    if dug.result >= len(dug.before.rooms) and dug.before.number_at(dug.target) is not None:
        return  # a new room where one exists, for which `existing` charges
    opened = {dug.source: dug.way, dug.result: COMPASS[dug.way].back}
    for number, room in enumerate(dug.after.rooms):
        wanted = dug.before.rooms[number].doors if number < len(dug.before.rooms) else 0
        if way := opened.get(number):
            wanted |= COMPASS[way].bit
            if not room.doors & COMPASS[way].bit:
                raise Failure(
                    f"{dug.call} left the {COMPASS[way].name} wall of {room.spot} standing. "
                    "Each room has its own walls: remove both.",
                    "a wall left standing",
                )
        if room.doors != wanted:
            message = f"{dug.call} changed another wall of {room.spot}."
            raise Failure(message, "another wall changed")


def _existing(dug: Dug) -> None:
    if dug.flipped:
        return
    number = dug.before.number_at(dug.target)
    if number is None or dug.result != number:
        raise Failure(
            f"{dug.call} did not return the room that was at {dug.target} already.",
            "a new room where one exists",
        )
    if dug.before.rooms[number].doors & ~dug.after.rooms[number].doors:
        raise Failure(f"{dug.call} closed an old door of {dug.target}.", "old doors lost")


def _duplicates(dug: Dug) -> None:
    if dug.wrong_old_room:
        return
    spot = dug.after.rooms[dug.result].spot
    spots = [room.spot for room in dug.after.rooms]
    if len(set(spots)) < len(spots):
        raise Failure(f"{dug.call} made a second room at {spot}.", "a new room where one exists")
    if dug.after.rooms[dug.result].listed_twice:
        message = f"{dug.call} left the room at {spot} in the maze twice. {dug.words.add_it}"
        raise Failure(message, "a room added twice")
    if len(spots) > len(dug.before.rooms) + (dug.result >= len(dug.before.rooms)):
        raise Failure(f"{dug.call} made a room that it did not return.", "a spare room made")


def _factory(dug: Dug) -> None:
    if not dug.after.rooms[dug.result].from_factory:
        raise Failure(
            f"{dug.call} built the room itself. {dug.words.call_the_factory}, so that a subclass "
            "gets its own kind of room.",
            f"{dug.words.method('create_room')} bypassed",
        )


def _everything(dug: Dug) -> None:
    for aspect in (_position, _duplicates, _walls):
        aspect(dug)


# aspect -> its judge, and whether it judges digs into new rooms and into old ones
_ASPECTS: dict[str, tuple[Callable[[Dug], None], bool, bool]] = {
    "position": (_position, True, False),
    "walls": (_walls, True, True),
    "existing": (_existing, False, True),
    "duplicates": (_duplicates, False, True),
    "factory": (_factory, True, False),
    "everything": (_everything, True, True),
}


class Digging(PsetCheck):
    options = ("aspect", "digs", "hidden_digs", "within")

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        self.catalogue: Mazes | None = sections.get("mazes")
        self.aspect = node["aspect"].choice(_ASPECTS)
        self.public = Case(f"dig-{node.key.rpartition('.')[2]}", Mazes.read_digs(node["digs"]))
        digs = self.public.data[0]
        _, judges_new, _ = _ASPECTS[self.aspect]
        into_old = len({START, *(COMPASS[way].beside(spot) for spot, way in digs)}) <= len(digs)
        if not 0 < len(digs) <= 1000 or not (judges_new or into_old):
            raise node["digs"].error("write 1 to 1,000 digs, some of which test this aspect.")
        self.hidden_digs = node.get("hidden_digs", "0").integer(0, 1000)
        self.within = node.get("within", "2").integer(-20, 20) or 2

    def cases(self, seed: str | None) -> list[Case]:
        if not (seed and self.hidden_digs):
            return [self.public]
        dice, span = Dice(f"{seed}/{self.public.name}"), sorted((0, self.within))
        digs: list[Dig] = []
        spot = START
        while len(digs) < self.hidden_digs:
            way = dice.choice(list(COMPASS))
            if all(span[0] <= part <= span[1] for part in COMPASS[way].beside(spot)):
                digs.append((spot, way))
                spot = COMPASS[way].beside(spot)
        return [
            self.public,
            Case(f"{self.public.name}-hidden", (digs, None), True, "dig script", None, True),
        ]

    def other_case(self, name_or_file: str) -> Case | None:
        case = self.aspect == "everything" and self.catalogue and self.catalogue.find(name_or_file)
        if not case:
            return None
        far = case.data.distances
        doors = ((spot, *door) for spot in far for door in case.data.rooms[spot].items())
        outward = [(spot, way) for spot, way, near in doors if far[near] > far[spot]]
        return Case(case.name, (outward[:1000], case.data.exit))

    def debug_script(self, case: Case, places: Mapping[str, Place], wrong: int | None) -> str:
        return dig_script(case.data[0], places[self.role], wrong)

    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        # Our factory first, so that a broken create_room costs nothing here.
        ours_then_theirs(partial(self._run, case, student), trace)

    def _factory_adds(self, student: Student) -> bool | None:
        """Return whether their factory adds its room, as ours then must. None if it is broken."""
        if student.language == "python":
            return True  # its handout allows no other reading
        key = self.role, "factory adds"
        if key not in student.memo:
            student.memo[key] = None
            with suppress(Failure):
                student.start(self.role)
                student.memo[key] = student.ask("factory_adds", expect={bool, None})
        adds: bool | None = student.memo[key]
        return adds

    def _run(self, case: Case, student: Student, stand_in: bool, trace: Trace) -> None:
        factory = "ours" if stand_in else "both"
        adds = self._factory_adds(student)
        digs, exit = case.data
        judge, judges_new, judges_old = _ASPECTS[self.aspect]
        scene: Scene | None = None
        failures: list[Failure] = []
        reached: dict[Spot, int] = {}
        marks: tuple[list[Spot], list[Spot]] = [], []
        for number, (spot, way, truth) in enumerate(_with_truth(digs), 1):
            old = COMPASS[way].beside(spot) in truth
            if not (judges_old if old else judges_new):
                continue
            trace.wrong = trace.wrong if failures else number
            # An earlier slip is for another check to judge: start again from a right maze.
            if not scene or not (failures or _matches(scene, truth)):
                student.start(self.role)
                scene = observe(student, trace, "new_maze", factory, ready_rooms(truth), adds)
                reached.clear()
            dug = None
            try:
                # Once it has gone astray, dig on from the rooms that it returned.
                source = reached.get(spot) if failures else None
                dug = _dig(student, trace, scene, spot, way, source)
                scene = dug.after
                reached.setdefault(dug.target, dug.result)
                judge(dug)
            except Failure as failure:
                if self.aspect == "walls" and old and failure.fault and not failure.fatal:
                    scene = None  # `existing` charges for this
                    continue
                failures.append(_explained(failure))
                if len(failures) == 1:
                    marks = _marks(dug, spot, way)
                # Go on with the whole script, to show the maze that it really makes.
                if self.aspect != "everything" or failure.fault or trace.purpose != "grade":
                    break
        if scene and (failures or self.aspect == "everything"):
            trace.board = scene.board(exit, *marks)
        if failures:
            raise failures[0]
        trace.wrong = None


def _with_truth(digs: list[Dig]) -> Iterator[tuple[Spot, str, dict[Spot, int]]]:
    """Yield each dig with the doors that every room should have before it."""
    truth = {START: 0}
    for spot, way in digs:
        yield spot, way, truth
        truth[spot] |= COMPASS[way].bit
        truth[COMPASS[way].beside(spot)] = (
            truth.get(COMPASS[way].beside(spot), 0) | COMPASS[COMPASS[way].back].bit
        )


def _dig(
    student: Student, trace: Trace, before: Scene, spot: Spot, way: str, source: int | None
) -> Dug:
    source = before.number_at(spot) if source is None else source
    if source is None:
        raise Failure(f"The maze has no room at {spot}.", "a room left out")
    after = observe(student, trace, "dig", source, way)
    if len(after.rooms) < len(before.rooms):
        raise Failure("Rooms went missing from the maze.", "a room left out")
    return Dug(spot, way, source, before, after, phrases(student))


def _marks(dug: Dug | None, spot: Spot, way: str) -> tuple[list[Spot], list[Spot]]:
    """Return the room that a wrong dig gave, or else dug from, and the one it should give."""
    result = dug.after.result if dug else None
    came = dug.after.rooms[result].spot if dug and isinstance(result, int) else spot
    return [came], [COMPASS[way].beside(spot)]


def _matches(scene: Scene, truth: dict[Spot, int]) -> bool:
    made = {room.spot: room.doors for room in scene.rooms if room.in_maze}
    return len(scene.rooms) == len(truth) and made == truth


def _explained(failure: Failure) -> Failure:
    if not failure.raised("ValueError", "already has another room"):
        return failure
    return Failure(
        f"{failure.where} makes a new room where one exists already. Look with get_room first.",
        "a new room where one exists",
        file=failure.file,
        line=failure.line,
    )
