"""Sample: right, but a game on example 2 is left at the top level."""

from maze import Direction, Maze, MazeGame, MazeSolver, Room


class WallFollower(MazeSolver):
    def __init__(self) -> None:
        self.heading = Direction.NORTH

    def visit(self, room: Room) -> Direction:
        """Go left if that is open, else ahead, else right, else back."""
        direction = self.heading.left()
        while room.has_wall(direction):
            direction = direction.right()
        self.heading = direction
        return direction


maze = Maze()
maze.make_example2()
game = MazeGame(maze, WallFollower())
while not game.step():
    print(game.current_room)
input("Press Enter")
