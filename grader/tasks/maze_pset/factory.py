"""The check kind `factory`: does `create_room` make enchanted rooms?"""

from collections.abc import Mapping
from typing import Any

from grader.api import (
    Case,
    Dice,
    Failure,
    Maze,
    Mazes,
    Node,
    Student,
    Trace,
)
from grader.tasks.maze_pset.phrases import phrases
from grader.tasks.maze_pset.rooms import PsetCheck, RoomState, observe
from grader.tasks.maze_pset.spots import START, Spot

_NOT_ADDED = "a room left out of the maze"


class Factory(PsetCheck):
    options = ("aspect", "rooms", "hidden_rooms", "examples")

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        self.aspect = node["aspect"].choice(("first", "returned", "added", "examples"))
        self.hidden_rooms = node.get("hidden_rooms", "0").integer(0, 100)
        self.public = [Case("first-room")]
        if self.aspect == "examples":
            catalogue = Mazes.of(node, sections)
            self.public = [
                Case(method, case.data)
                for method, name in node["examples"].mapping().items()
                for case in catalogue.cases(catalogue.select(name), None)
            ]
        elif self.aspect != "first":
            spots = dict.fromkeys(_spot(entry) for entry in node["rooms"].sequence())
            self.public = [Case("new-rooms", list(spots))] if spots else []

    def cases(self, seed: str | None) -> list[Case]:
        if not (seed and self.hidden_rooms and self.aspect in ("returned", "added")):
            return self.public
        dice = Dice(f"{seed}/rooms")
        spots = {(dice.below(41) - 20, dice.below(41) - 20) for _ in range(self.hidden_rooms)}
        hidden = Case(
            "new-rooms-hidden", sorted(spots - {START}), True, "list of coordinates", None, True
        )
        return [*self.public, hidden]

    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        student.start(self.role)
        words = phrases(student)
        scene = observe(student, trace, "new_maze", "theirs", [], True)
        if self.aspect == "first":
            trace.board = scene.board()
            number = scene.number_at(START)
            if number is None:
                raise Failure(f"A new maze has no room at (0, 0). {words.add_it}", _NOT_ADDED)
            _require_enchanted(scene.rooms[number], "The first room")
        elif self.aspect == "examples":
            example: Maze = case.data
            scene = observe(student, trace, "call", case.name, [])
            trace.board = scene.board(example.exit)
            made = {room.spot: room for room in scene.rooms if room.in_maze}
            for spot in example.rooms:
                if spot not in made or made[spot].doors != example.doors(spot):
                    raise Failure(
                        f"After {words.method(case.name)}(), the room at {spot} is not as drawn."
                    )
                _require_enchanted(
                    made[spot], f"After {words.method(case.name)}(), the room at {spot}"
                )
        else:
            for spot in case.data:
                self._create(spot, student, trace)

    def _create(self, spot: Spot, student: Student, trace: Trace) -> None:
        words = phrases(student)
        call = f"{words.method('create_room')}{spot}"
        scene = observe(student, trace, "call", "create_room", spot)
        if self.aspect == "returned":
            room = scene.rooms[scene.returned(call)]
            if room.spot != spot:
                raise Failure(f"{call} made a room at {room.spot}.", "wrong coordinates")
        else:
            number = scene.number_at(spot)
            if number is None or (isinstance(scene.result, int) and scene.result != number):
                raise Failure(
                    f"After {call}, {words.method('get_room')}{spot} is not that room. "
                    + words.add_it,
                    _NOT_ADDED,
                )
            room = scene.rooms[number]
            if room.listed_twice:
                raise Failure(f"{call} adds its room twice. {words.add_it}", "a room added twice")
        _require_enchanted(room, f"The room from {call}")
        if room.doors:
            raise Failure(f"The room from {call} does not have four walls.", "a wall missing")


def _require_enchanted(room: RoomState, subject: str) -> None:
    if not room.enchanted:
        raise Failure(f"{subject} is not an EnchantedRoom.", "rooms that are not enchanted")


def _spot(node: Node) -> Spot:
    numbers = [part.integer(-1000, 1000) for part in node.sequence()]
    if len(numbers) != 2 or numbers == [0, 0]:
        raise node.error("write a room other than the first as [x, y].")
    return numbers[0], numbers[1]
