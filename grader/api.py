"""The public names, for plugins. Nothing else in this package is promised to stay."""

from grader.model.assignment import Assignment
from grader.model.calling import Caller
from grader.model.checks import Case, CheckKind, Failure, Handout, Section, Student, Trace
from grader.model.code import CompileError
from grader.model.compass import COMPASS
from grader.model.dice import Dice
from grader.model.download import Entry, File, Unreadable
from grader.model.errors import UsageError
from grader.model.faults import CheckFault
from grader.model.flags import Flag
from grader.model.gradebook import Gradebook
from grader.model.hooks import hookimpl
from grader.model.language import Language
from grader.model.node import Node
from grader.model.policy import Policy
from grader.model.results import HIDDEN_UNTIL, Board, Header, Report, Result, Results, Transcript
from grader.model.submission import Discovery, Pardon, Place, Submission
from grader.model.text import clean, decode, quote
from grader.model.wire import encode_request, has_shape
from grader.tasks.mazes.catalogue import Mazes
from grader.tasks.mazes.maze import Maze

__all__ = [
    "COMPASS",
    "HIDDEN_UNTIL",
    "Assignment",
    "Board",
    "Caller",
    "Case",
    "CheckFault",
    "CheckKind",
    "CompileError",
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
    "Transcript",
    "Unreadable",
    "UsageError",
    "clean",
    "decode",
    "encode_request",
    "has_shape",
    "hookimpl",
    "quote",
]
