"""Mazes as the referee knows them, for any assignment: read, generated and drawn."""
