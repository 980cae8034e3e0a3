"""The names and the advice that differ between the languages."""

import re
from typing import NamedTuple

from grader.api import (
    Failure,
    Student,
)


class Advice(NamedTuple):
    """What an exception means in this assignment."""

    type: str
    saying: str  # a pattern in the exception's own text
    advice: str
    mistake: str | None = None  # if it has a name of its own


class Phrases(NamedTuple):
    methods: dict[str, str]  # the given package's names, where they are not Python's
    nothing: str  # what a method returns in place of a result
    returned_nothing: str
    add_it: str
    call_the_factory: str
    ask_first: str
    keep_state: str
    solver_advice: tuple[Advice, ...]
    maze_advice: tuple[Advice, ...]

    def method(self, name: str) -> str:
        """Return what the method with this Python name is called."""
        return self.methods.get(name, name)


_NO_ARGUMENTS = "A solver is built with no arguments."
_NO_SUCH_METHOD = "a method that does not exist"
_PHRASES = {
    "python": Phrases(
        methods={},
        nothing="None",
        returned_nothing="Some path through it has no `return`.",
        add_it="create_room must call self.add_room(room), with a room at that very place.",
        call_the_factory="Call self.create_room",
        ask_first="room.has_wall(direction)",
        keep_state="Keep all state on `self`, set in __init__, not in a class attribute or a "
        "global.",
        solver_advice=(
            Advice("AttributeError", "Room' object has no .* The nearest is", "", _NO_SUCH_METHOD),
            Advice(
                "AttributeError",
                "Room' object has no attribute",
                "A room has only x, y and its walls. Keep marks in your solver, in a dict.",
                "marks stored on the room",
            ),
            Advice(
                "AttributeError",
                "no attribute '_value_'",
                "A wall is named by a Direction. Is a () missing after left?",
            ),
            Advice("TypeError", r"visit\(\) takes 1 positional", "Write `def visit(self, room)`."),
            Advice("TypeError", r"__init__\(\) missing", _NO_ARGUMENTS),
        ),
        maze_advice=(
            Advice(
                "AttributeError",
                "no attribute '_rooms'",
                "Call super().__init__() in your own __init__.",
            ),
        ),
    ),
    "java": Phrases(
        methods={
            "create_room": "createRoom",
            "get_room": "getRoom",
            "make_example1": "makeExample",
            "make_example2": "makeExample2",
            "make_example3": "makeExample3",
        },
        nothing="null",
        returned_nothing="Some path through it ends in `return null`, or returns a variable that "
        "was never set.",
        add_it="Either createRoom or its caller must add the room to `rooms`, once.",
        call_the_factory="Call createRoom",
        ask_first="room.hasWall(direction)",
        keep_state="Keep all state in fields of the solver, not in `static` ones.",
        solver_advice=(Advice("NoSuchMethodException", "<init>", _NO_ARGUMENTS),),
        maze_advice=(
            Advice("NoSuchMethodException", "<init>", "A maze is built with no arguments."),
        ),
    ),
}


def phrases(student: Student) -> Phrases:
    """Return the phrases of the student's language."""
    return _PHRASES[student.language]


def advised(failure: Failure, known: tuple[Advice, ...]) -> Failure:
    """Return the failure with the first advice that fits its exception, if any does."""
    for type, saying, advice, mistake in known:
        if failure.raised(type) and failure.cause and re.search(saying, failure.cause.text):
            return failure.advised(advice, mistake)
    return failure
