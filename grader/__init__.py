"""Grades students' maze solvers. The public names are in `grader.api`."""

__version__ = "0.3.0"
