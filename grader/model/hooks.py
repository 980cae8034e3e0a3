"""Every hook. A plugin is a module that marks its functions with `hookimpl`.

The first six each return a table of named things; the tables of all plugins are joined.
Of the last three, the first answer that is not None wins, and outside plugins are asked first.
"""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

import pluggy

from grader.model.assignment import Assignment
from grader.model.checks import CheckKind, Section
from grader.model.dice import Generator
from grader.model.download import Entry, File
from grader.model.gradebook import Gradebook
from grader.model.language import Language
from grader.model.node import Node
from grader.model.results import Report
from grader.model.submission import Discovery, Submission

if TYPE_CHECKING:
    from concurrent.futures import Executor

PROJECT = "maze_grader"
hookimpl = pluggy.HookimplMarker(PROJECT)
_spec = pluggy.HookspecMarker(PROJECT)


@_spec
def maze_grader_check_kinds() -> Mapping[str, type[CheckKind]]:
    """Return the kinds that a check's `kind:` can name."""


@_spec
def maze_grader_languages() -> Mapping[str, type[Language]]:
    """Return the languages that an assignment's `language:` can name."""


@_spec
def maze_grader_sections() -> Mapping[str, Callable[[Node], Section]]:
    """Return a reader for each further top-level key of an assignment file."""


@_spec
def maze_grader_generators() -> Mapping[str, Generator]:
    """Return the families of maze that `generate:` can name."""


@_spec
def maze_grader_reports() -> Mapping[str, Report]:
    """Return the formats that `--format` can name."""


@_spec
def maze_grader_gradebooks() -> Mapping[str, Gradebook]:
    """Return the gradebook layouts that `export` and `--roster` recognise."""


@_spec(firstresult=True)
def maze_grader_entries(download: File, assignment: Assignment, forced: bool) -> list[Entry] | None:
    """Return an entry for each student, if you know this kind of download or `--from` names you."""


@_spec(firstresult=True)
def maze_grader_discover(submission: Submission, assignment: Assignment) -> Discovery | None:
    """Return where each role is played, in place of the language. Never run the code."""


@_spec(firstresult=True)
def maze_grader_executor(
    cluster: str | None, jobs: int
) -> AbstractContextManager[tuple[Executor, int]] | None:
    """Return an executor for `grade`, with the number of tasks that it runs at once."""
