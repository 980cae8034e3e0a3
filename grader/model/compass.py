"""The four directions. Walks are written with their letters."""

from typing import NamedTuple


class Way(NamedTuple):
    name: str
    dx: int  # to the east
    dy: int  # to the north
    bit: int  # of a door on this side, in a room's number on a board
    back: str  # the letter of the opposite direction
    left_first: str  # with this heading: the letters of left, ahead, right and back

    def beside(self, spot: tuple[int, int]) -> tuple[int, int]:
        """Return the next (x, y) in this direction."""
        return spot[0] + self.dx, spot[1] + self.dy


COMPASS = {
    "N": Way("north", 0, 1, 1, "S", "WNES"),
    "E": Way("east", 1, 0, 2, "W", "NESW"),
    "S": Way("south", 0, -1, 4, "N", "ESWN"),
    "W": Way("west", -1, 0, 8, "E", "SWNE"),
}
