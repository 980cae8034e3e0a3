"""Places in a maze."""

Spot = tuple[int, int]  # x to the east and y to the north of the start
Dig = tuple[Spot, str]  # from where, and which way
START = (0, 0)
