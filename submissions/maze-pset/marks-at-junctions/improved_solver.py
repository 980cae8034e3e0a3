"""Sample: only the passage ends at junctions are marked."""

from maze import Direction, MazeSolver


class ImprovedSolver(MazeSolver):
    def __init__(self):
        self.marks = {}
        self.back = None

    def visit(self, room):
        doors = [d for d in Direction if not room.has_wall(d)]
        if len(doors) < 3:
            choice = next((d for d in doors if d is not self.back), self.back)
        else:
            marks = self.marks.setdefault(room, dict.fromkeys(doors, 0))
            known = any(marks.values())
            if self.back is not None:
                marks[self.back] += 1
            if known and marks[self.back] == 1:
                choice = self.back
            else:
                choice = min(doors, key=marks.get)
            marks[choice] += 1
        self.back = choice.inverse()
        return choice
