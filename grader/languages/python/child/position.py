"""Says where the student's code is, so that a loop which the grader ends still has a line."""

import _thread
import faulthandler
import signal
import sys
from contextlib import suppress
from time import sleep as real_sleep
from types import FrameType
from typing import TYPE_CHECKING

from grader.sandbox.child.wire import leave

if TYPE_CHECKING:
    from grader.languages.python.child.program import Program


def report_on_signals(program: "Program") -> None:
    """Send the stack and end: on a crash, and on each signal with which the grader asks.

    A handler in Python runs between two instructions, where every frame is whole. That of
    `faulthandler` runs at once, and can crash on a frame that is half made. So it has the second
    signal, for code that is stuck within C, where no frame changes.
    """

    def report_and_leave(number: int, frame: FrameType | None) -> None:
        with suppress(Exception):  # the second signal will follow
            _report(program, main_thread)
            leave(0)

    main_thread = _thread.get_ident()
    faulthandler.enable(program.wire.writing)
    if sys.platform != "win32":
        signal.signal(signal.SIGUSR2, report_and_leave)
        faulthandler.register(signal.SIGUSR1, program.wire.writing, chain=True)


def report_often(program: "Program") -> None:
    """Keep sending the stack, for want of a signal. It ends once the grader has gone."""

    def keep_reporting(main_thread: int) -> None:
        while True:
            real_sleep(0.05)
            _report(program, main_thread)

    _thread.start_new_thread(keep_reporting, (_thread.get_ident(),))


def stack_of(frame: FrameType | None) -> list[tuple[FrameType, int]]:
    """Return the frame and its callers, outermost first, each with its line."""
    stack = []
    while frame:
        stack.append((frame, frame.f_lineno or _line_before(frame)))
        frame = frame.f_back
    return stack[::-1]


def _line_before(frame: FrameType) -> int:
    """The jump that ends a loop's body may have no line, and is just where code is interrupted."""
    spans = frame.f_code.co_lines()
    lines = [line for start, _, line in spans if line and start <= frame.f_lasti]
    return lines[-1] if lines else frame.f_code.co_firstlineno


def _report(program: "Program", main_thread: int) -> None:
    """A thread's frames come after those of the main one, as if that had called them."""
    threads = sys._current_frames()
    innermost = [threads.pop(main_thread), *reversed(threads.values())]
    program.wire.tell(at=program.known_frames([at for last in innermost for at in stack_of(last)]))
