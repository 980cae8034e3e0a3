"""The student's program, as a driver sees it."""

import builtins
import sys
import time
from types import FrameType, ModuleType
from typing import Any, NoReturn

from grader.languages.python.child.importer import Importer
from grader.languages.python.child.surroundings import Surroundings
from grader.sandbox.child.wire import Wire, leave

_ABSENT = object()
_OURS = ("<driver ", "<given ")  # how the names of those files start


class Program:
    """Drivers may use `target`, `modules`, `loading`, `ask` and `stop`."""

    wire: Wire
    importer: Importer
    target: Any = None  # the class or function that plays the role
    loading = False  # whether top-level code is running

    def __init__(self, given: list[ModuleType], wall_seconds: float) -> None:
        self.surroundings = Surroundings(self.stop, wall_seconds)
        self._given = given
        self._originals: list[tuple[Any, Any, dict[str, Any]]] = []  # owner, live view, copy

    @property
    def modules(self) -> list[ModuleType]:
        """The student's modules that are loaded now."""
        return list(self.importer.modules.values())

    def remember_given(self) -> None:
        """Note the state of the given packages, to which every run returns."""
        owners: list[Any] = [*self._given]
        for module in self._given:
            classes = [value for value in vars(module).values() if isinstance(value, type)]
            owners += [value for value in classes if value.__module__ == module.__name__]
        self._originals = [(owner, vars(owner), dict(vars(owner))) for owner in owners]

    def receive(
        self, files: dict[str, str], shadows: list[str], left_out: dict[str, list[int]]
    ) -> None:
        """Take the student's files, to be run without those top-level statements."""
        packages = {module.__name__.partition(".")[0] for module in self._given}
        self.importer = Importer(files, shadows, packages, left_out)
        vars(builtins)["__import__"] = self.importer.import_
        sys.meta_path.append(self.importer)  # type: ignore[arg-type,unused-ignore]
        self._builtins = dict(vars(builtins))

    def load(self, file: str, name: str, seed: int, keep: int, report: bool) -> object:
        """Execute the student's modules afresh. Return "Y" if the name is defined, or a report."""
        started = time.process_time() if report else 0
        vars(builtins).update(self._builtins)
        self._restore(additions=True)
        self.surroundings.connect()
        self.surroundings.reset(0, 1)
        self.target, self.loading = None, True
        self.target = vars(self.importer.fresh(file)).get(name)
        self.loading = False
        printed, patched = bool(self.surroundings.screen.pending), self._restore(additions=False)
        self.surroundings.reset(seed, keep)
        if not report:
            return "Y" if callable(self.target) else "N"
        milliseconds = int((time.process_time() - started) * 1000)
        return {"printed": printed, "patched": patched, "milliseconds": milliseconds}

    def ask(self, question: object) -> Any:
        """Answer the grader's request with a question, and return the answer to that."""
        self.flush()
        self.wire.reply(question)
        self.surroundings.slept = 0
        return self.wire.receive()[1]

    def stop(self, kind: str, text: str = "") -> NoReturn:
        """End the process because of what the student's code is doing now."""
        self.flush()
        self.wire.tell(
            fault=kind, type="", text=text, frames=self.frames(sys._getframe()), fatal=True
        )
        leave(0)

    def flush(self) -> None:
        """Send what has been printed."""
        screen = self.surroundings.screen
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
