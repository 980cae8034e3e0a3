"""The public names, for plugins. Nothing else in this package is promised to stay."""

from grader.core.assignment import Assignment
from grader.core.checks import Case, CheckKind, Failure, Section, Student, Trace
from grader.core.download import Entry, File, Unreadable
from grader.core.errors import UsageError
from grader.core.hooks import hookimpl
from grader.core.node import Node
from grader.core.results import Board, Header, Report, Result, Results
from grader.core.submission import Discovery, Place, Submission
from grader.gradebooks.layout import Gradebook
from grader.mazes.generators import Dice

__all__ = [
    "Assignment",
    "Board",
    "Case",
    "CheckKind",
    "Dice",
    "Discovery",
    "Entry",
    "Failure",
    "File",
    "Gradebook",
    "Header",
    "Node",
    "Place",
    "Report",
    "Result",
    "Results",
    "Section",
    "Student",
    "Submission",
    "Trace",
    "Unreadable",
    "UsageError",
    "hookimpl",
]
