"""The student's program, as a driver sees it: what is the same wherever its files are."""

import builtins
import os
import sys
from collections.abc import Callable
from importlib import import_module
from types import FrameType, ModuleType
from typing import Any, NoReturn

from grader.languages.python.child.notebook import act_as_jupyter
from grader.languages.python.child.position import stack_of
from grader.languages.python.child.screen import Screen
from grader.languages.python.child.snapshot import Snapshot
from grader.languages.python.child.tracer import Tracer
from grader.languages.python.child.waits import cut_futile_waits, is_alone
from grader.sandbox.child.wire import Wire, leave

_STEPS_WORTH_TELLING = 2000
_OURS = ("<driver ", "<given ")  # how the names of those files start


class TrialStopped(BaseException):
    """Ends a trial but not its process. It has the kind of fault, and its text."""


class Program:
    """The plugin page lists the members that a driver may use."""

    wire: Wire
    target: Any = None  # the class or function that plays the role
    slept = 0.0  # seconds of the present call for which the clock was moved on
    first_look_at_a_loop = 0.2  # seconds into a call. Any sooner could upset a test that times it

    def __init__(self, setup: dict[str, Any], scratch: str | None, names: dict[str, str]) -> None:
        self.scratch = scratch  # the folder in which it may write, if a check has asked for one
        self.files: dict[str, str] = {}  # the student's, by their paths in the work
        self.aliases: dict[str, str] = {}  # further paths, each with the file that is there
        self.names = names  # of those files as the interpreter has them -> those paths
        self.shadows: list[str] = []  # standard modules for which they mean a file of their own
        self.skips_pauses = self._stops_softly = False
        self.longest_pause: float = setup["item_wall_seconds"]  # that is skipped
        self.screen, self.tracer = Screen(), Tracer(self.names, self.stop)
        self._told_steps = 0
        self._process = 0  # its id, once it has the work
        vars(builtins).update(exit=sys.exit, quit=sys.exit, help=print)
        vars(sys).update(breakpointhook=self.stopper("breakpoint"))
        vars(os).update(_exit=self._exit)

    @property
    def modules(self) -> list[ModuleType]:
        """The student's modules that are loaded now."""
        raise NotImplementedError

    @property
    def is_on_trial(self) -> bool:
        """Whether this is one of many runs in the search for a repair, which gives no score."""
        return bool(self.tracer.limit)

    def source(self, file: str) -> str:
        """Return the text of one of the student's files."""
        return self.files[file]

    def prepared(self) -> None:
        """Is called once the drivers are loaded, before any student's code is here."""

    def receive(self, work: dict[str, Any], counting: Any) -> None:
        """Take the student's files, or another version of them."""
        if not self._process and work["has_notebook"]:
            act_as_jupyter()
        if not self._process:
            self._shared = Snapshot(list(map(import_module, work["watched"])))
            self._builtins = dict(vars(builtins))
        self._process = os.getpid()
        files = work["files"].items()  # with None for one that is unchanged
        self.files = {file: self.files[file] if text is None else text for file, text in files}
        self.aliases, self.shadows = work["aliases"], work["shadows"]
        self.skips_pauses, self._stops_softly = work["skips_pauses"], work["stops_softly"]
        tracer = self.tracer
        tracer.limit, tracer.recording, watched, tracer.last_pass, tracer.variables = counting
        tracer.watched = watched and tuple(watched)
        tracer.types.clear()
        cut_futile_waits(bool(tracer.limit), self.stop)

    def load(self, file: str, name: str, seed: int, keep: int, steps: int, report: bool) -> object:
        """Begin a run. Return "Y" if the file defines the name, or else a report."""
        raise NotImplementedError

    def leaves_nothing(self) -> bool:
        """Return whether the process is as the work found it, but for the work's own modules."""
        return self._shared.holds() and vars(builtins) == self._builtins

    def ask(self, question: object) -> Any:
        """Answer the grader's request with a question, and return the answer to that."""
        self.flush()
        self.wire.reply(question)
        self.slept = 0
        self.tracer.renew()
        return self.wire.receive()[1]

    def stop(self, kind: str, text: str = "") -> NoReturn:
        """End the process because of what the student's code is doing now."""
        sys.settrace(None)
        if self._stops_softly and is_alone() and kind != "exit":
            raise TrialStopped(kind, text)
        self.flush()
        frames = self.known_frames(stack_of(sys._getframe()))
        self.wire.tell(fault=kind, type="", text=text, frames=frames, fatal=True)
        leave(0)

    def stopper(self, kind: str) -> Callable[..., NoReturn]:
        """Return a function that stops. A bare `except:` in a loop would swallow an exception."""
        return lambda *arguments, **options: self.stop(kind)

    def flush(self) -> None:
        """Send what has been printed, and what has been counted."""
        screen, tracer = self.screen, self.tracer
        steps = tracer.steps - self._told_steps
        if tracer.recording or (tracer.limit and steps > _STEPS_WORTH_TELLING):
            self._told_steps = tracer.steps
            ran = [(*line, passes) for line, passes in tracer.ran.items()]
            values, types = list(tracer.values.items()), tracer.take_types()
            self.wire.tell(steps=steps, ran=ran, values=values, types=types)
        if screen.pending:
            self.wire.tell(printed=self.plain(screen.pending.decode("utf-8", "backslashreplace")))
            screen.pending = b""

    def plain(self, text: str) -> str:
        """Return the text without what differs from one run to the next."""
        return text

    def known_frames(self, stack: list[tuple[FrameType, int]]) -> list[tuple[str, int, str]]:
        """Return the file, line and function of each frame that is not the interpreter's own."""
        frames = [(frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in stack]
        own = [
            frame
            for frame in frames
            if frame[1] and (frame[0] in self.names or frame[0].startswith(_OURS))
        ]
        own = [(self.names.get(file, file), line, function) for file, line, function in own]
        return own if len(own) <= 60 else own[:30] + own[-30:]

    def _exit(self, status: int) -> NoReturn:
        """End the process as `os._exit` does, but say from which line."""
        if os.getpid() == self._process:
            self.stop("exit", str(status))
        leave(status)
