"""All output goes through here, so that no terminal or CI runner can act on a student's text."""

import codecs
import io
import os
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from grader.model.text import for_log


def _without_accents(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = unicodedata.normalize("NFKD", error.object[error.start : error.end])
    letters = "".join(c for c in text if not unicodedata.combining(c))
    return letters.encode("ascii", "backslashreplace").decode(), error.end


def prepare() -> None:
    """Make the streams able to take any text, whatever their encoding."""
    codecs.register_error("without-accents", _without_accents)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a file or pipe its old code page, which GitHub cannot read.
            old_page = os.name == "nt" and not os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding="utf-8" if old_page else None, errors="without-accents")


def say(text: str = "") -> None:
    """Print a line."""
    print(for_log(text))


def warn(text: str) -> None:
    """Print a line that is not part of the report."""
    sys.stdout.flush()
    print(for_log(text), file=sys.stderr)


def show(report: Iterable[str]) -> None:
    """Print a report, which comes in whole lines."""
    for lines in report:
        sys.stdout.write(for_log(lines))


def clear() -> None:
    """Clear a terminal; elsewhere, leave a blank line."""
    if os.name == "nt":
        from colorama import just_fix_windows_console  # which turns its ANSI mode on

        just_fix_windows_console()
    sys.stdout.write("\x1b[H\x1b[2J" if sys.stdout.isatty() else "\n")


def interactive() -> bool:
    """Return whether a person is there to see and answer."""
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def answer(question: str) -> str | None:
    """Return what the person types, in lower case, or None at the end of the input."""
    print(question, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    return line.strip().lower() if line else None


@contextmanager
def progress(total: int) -> Iterator[Callable[[], object]]:
    """Yield a function that advances a progress bar, which only a terminal shows."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # no thread, since the workers are forked
    with tqdm(total=total, desc="Grading", unit=" students", leave=False) as bar:
        yield bar.update
