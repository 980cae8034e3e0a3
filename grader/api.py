"""The public names, for plugins. Nothing else in this package is promised to stay."""

from grader.core.assignment import Assignment
from grader.core.checks import Case, CheckKind, Failure, Handout, Section, Student, Trace
from grader.core.compass import COMPASS
from grader.core.dice import Dice
from grader.core.download import Entry, File, Unreadable
from grader.core.errors import UsageError
from grader.core.flags import Flag
from grader.core.gradebook import Gradebook
from grader.core.hooks import hookimpl
from grader.core.language import Language
from grader.core.node import Node
from grader.core.policy import Policy
from grader.core.results import HIDDEN_UNTIL, Board, Header, Report, Result, Results
from grader.core.submission import Discovery, Pardon, Place, Submission
from grader.core.text import quote
from grader.core.wire import encode_request, has_shape
from grader.mazes.catalogue import Mazes
from grader.mazes.maze import Maze

__all__ = [
    "COMPASS",
    "HIDDEN_UNTIL",
    "Assignment",
    "Board",
    "Case",
    "CheckKind",
    "Dice",
    "Discovery",
    "Entry",
    "Failure",
    "File",
    "Flag",
    "Gradebook",
    "Handout",
    "Header",
    "Language",
    "Maze",
    "Mazes",
    "Node",
    "Pardon",
    "Place",
    "Policy",
    "Report",
    "Result",
    "Results",
    "Section",
    "Student",
    "Submission",
    "Trace",
    "Unreadable",
    "UsageError",
    "encode_request",
    "has_shape",
    "hookimpl",
    "quote",
]
