"""The check kinds of `path-lab`: Maze, Path, the mains and the search."""
