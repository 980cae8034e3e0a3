"""The student's program, as a driver sees it."""

import builtins
import sys
from types import FrameType, ModuleType
from typing import Any, NoReturn

from grader.languages.python.child.importer import Importer
from grader.languages.python.child.state import fingerprint
from grader.languages.python.child.surroundings import Surroundings
from grader.languages.python.child.tracer import Tracer
from grader.sandbox.child.wire import Wire, leave

_ABSENT = object()
_SLOW_SECONDS = 0.01  # on one top-level line
_STEPS_WORTH_TELLING = 2000
_OURS = ("<driver ", "<given ")  # how the names of those files start


class Program:
    """The plugin page lists the members that a driver may use."""

    wire: Wire
    importer: Importer
    target: Any = None  # the class or function that plays the role
    loading = False  # whether top-level code is running

    def __init__(self, given: list[ModuleType], wall_seconds: float, scratch: str | None) -> None:
        self.scratch = scratch  # the folder in which it may write, if a check has asked for one
        self.surroundings = Surroundings(self.stop, wall_seconds)
        self.tracer = Tracer(self.stop)
        self._told_steps = 0
        self._given = given
        self._originals: list[tuple[Any, Any, dict[str, Any]]] = []  # owner, live view, copy

    @property
    def modules(self) -> list[ModuleType]:
        """The student's modules that are loaded now."""
        return list(self.importer.modules.values())

    def module(self, file: str) -> ModuleType:
        """Return the module of one of the student's files, imported if it is not yet."""
        return self.importer.module(file)

    def source(self, file: str) -> str:
        """Return the text of one of the student's files."""
        return self.importer.files[file]

    def remember_given(self) -> None:
        """Note the state of the given packages, to which every run returns."""
        owners: list[Any] = [*self._given]
        for module in self._given:
            classes = [value for value in vars(module).values() if isinstance(value, type)]
            owners += [value for value in classes if value.__module__ == module.__name__]
        self._originals = [(owner, vars(owner), dict(vars(owner))) for owner in owners]

    def receive(
        self,
        files: dict[str, str],
        shadows: list[str],
        left_out: dict[str, list[int]],
        counting: Any,
    ) -> None:
        """Take the student's files, to be run without those top-level statements."""
        if hasattr(self, "importer"):
            self.importer.update(files, left_out)
        else:
            packages = {module.__name__.partition(".")[0] for module in self._given}
            self.importer = Importer(files, shadows, packages, left_out)
            vars(builtins)["__import__"] = self.importer.import_
            sys.meta_path.append(self.importer)  # type: ignore[arg-type,unused-ignore]
            self._builtins = dict(vars(builtins))
        tracer = self.tracer
        tracer.files = self.importer.files
        tracer.limit, tracer.recording, watched, tracer.last_pass, tracer.names = counting
        tracer.watched = watched and tuple(watched)

    def load(self, file: str, name: str, seed: int, keep: int, steps: int, report: bool) -> object:
        """Execute the student's modules afresh. Return "Y" if the name is defined, or a report."""
        vars(builtins).update(self._builtins)
        self._restore(additions=True)
        self.surroundings.connect()
        self.surroundings.reset(0, 1)
        self.target, self.loading = None, True
        if steps:
            self.tracer.begin(steps)
        before = self.tracer.steps
        try:
            module = self.importer.fresh(file)
            self.target = vars(module).get(name) if name else module
        finally:
            self.loading = False
            if steps:
                self.tracer.end()
        printed, patched = bool(self.surroundings.screen.pending), self._restore(additions=False)
        self.surroundings.reset(seed, keep)
        if not report:
            return "Y" if callable(self.target) or not name else "N"
        slow = [line for line, seconds in self.tracer.seconds.items() if seconds > _SLOW_SECONDS]
        return {
            "printed": printed,
            "patched": patched,
            "slow": slow,
            "steps": self.tracer.steps - before,
        }

    def state(self) -> str:
        """Return a fingerprint of what loading has left."""
        return fingerprint(self.modules, self.importer.code.values())

    def ask(self, question: object) -> Any:
        """Answer the grader's request with a question, and return the answer to that."""
        self.flush()
        self.wire.reply(question)
        self.surroundings.slept = 0
        self.tracer.renew()
        return self.wire.receive()[1]

    def stop(self, kind: str, text: str = "") -> NoReturn:
        """End the process because of what the student's code is doing now."""
        sys.settrace(None)
        self.flush()
        self.wire.tell(
            fault=kind, type="", text=text, frames=self.frames(sys._getframe()), fatal=True
        )
        leave(0)

    def flush(self) -> None:
        """Send what has been printed, and what has been counted."""
        screen, tracer = self.surroundings.screen, self.tracer
        steps = tracer.steps - self._told_steps
        if tracer.recording or (tracer.limit and steps > _STEPS_WORTH_TELLING):
            self._told_steps = tracer.steps
            ran = [(*line, passes) for line, passes in tracer.ran.items()]
            self.wire.tell(steps=steps, ran=ran, values=list(tracer.values.items()))
        if screen.pending:
            self.wire.tell(printed=screen.pending.decode("utf-8", "backslashreplace"))
            screen.pending = b""

    def frames(self, frame: FrameType | None) -> list[tuple[str, int, str]]:
        """Return the known part of a stack, outermost first."""
        stack = []
        while frame:
            stack.append((frame, frame.f_lineno))
            frame = frame.f_back
        return self.known_frames(stack[::-1])

    def known_frames(self, stack: list[tuple[FrameType, int]]) -> list[tuple[str, int, str]]:
        """Return the file, line and function of each frame that is not the interpreter's own."""
        files = self.importer.files if hasattr(self, "importer") else ()
        frames = [(frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in stack]
        own = [
            frame
            for frame in frames
            if frame[1] and (frame[0] in files or frame[0].startswith(_OURS))
        ]
        return own if len(own) <= 60 else own[:30] + own[-30:]

    def _restore(self, additions: bool) -> list[str]:
        """Undo changes to the given packages, and return the names that had been replaced."""
        replaced = []
        for owner, now, original in self._originals:
            if now == original:
                continue
            # Through `type`, because an Enum refuses to have its members set.
            base: Any = type if isinstance(owner, type) else ModuleType
            for key, value in original.items():
                if now.get(key, _ABSENT) is not value:
                    base.__setattr__(owner, key, value)
                    replaced.append(f"{owner.__name__}.{key}")
            for key in now.keys() - original.keys() if additions else ():
                base.__delattr__(owner, key)
        return replaced
