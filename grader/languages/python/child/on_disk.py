"""Work that runs as it would anywhere: real files, Python's importer, a real clock and stdin."""

import errno
import os
import random
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from grader.languages.python.child import dice
from grader.languages.python.child.notebook import files_written_by
from grader.languages.python.child.program import Program


class _Names(dict[str, str]):
    """Knows a file however its path is spelt, as in `tests/../lab.py` or just `lab.py`."""

    def __init__(self, folder: str) -> None:
        self._folder, self._others = folder, set[object]()

    def __contains__(self, name: object) -> bool:
        if not (super().__contains__(name) or name in self._others):
            full = os.path.normpath(os.path.join(self._folder, str(name)))
            if super().__contains__(full):
                self[str(name)] = self[full]
            else:
                self._others.add(name)
        return super().__contains__(name)


class OnDisk(Program):
    """A driver calls `lay_out`, and from then on imports the work as any program would."""

    is_tidy = False  # a driver sets this once it has undone all that it did itself

    def __init__(self, setup: dict[str, Any], scratch: str, folder: str) -> None:
        self.folder = folder  # the working one
        super().__init__(setup, scratch, _Names(self.folder))
        self._written: dict[str, tuple[str, str]] = {}  # each path -> the file and text it has
        self._given: dict[str, str] = setup["given"]
        self._there_before: dict[str, ModuleType] = {}  # any work was here
        self._standard_path = list(sys.path)
        self._entropy = random.Random(0)
        self._skipped: float | None = None  # seconds, once pauses are being skipped
        dice.replace_entropy(self._entropy)
        vars(os).update(chmod=self._chmod, utime=self._utime)
        os.environ |= {"HOME": scratch, "TMPDIR": scratch, **setup["environment"]}

    @property
    def modules(self) -> list[ModuleType]:
        return [sys.modules[name] for name in self._own_modules()]

    def prepared(self) -> None:
        self._there_before = dict(sys.modules)

    def receive(self, work: dict[str, Any], counting: Any) -> None:
        super().receive(work, counting)
        for path, (file, text) in self._written.items():
            if text != self.files[file]:
                self._write_source(path, file)
        if self.skips_pauses and self._skipped is None:
            self._skip_pauses()

    def load(self, file: str, name: str, seed: int, keep: int, steps: int, report: bool) -> object:
        self.is_tidy = False
        for module in self._own_modules():
            del sys.modules[module]
        self.screen.connect()
        self.screen.clear(keep)
        self._entropy.seed(seed + 1)
        dice.seed_everything(seed)
        return {"printed": False, "patched": [], "steps": 0} if report else "Y"

    def leaves_nothing(self) -> bool:
        return self.is_tidy and self._skipped is None and super().leaves_nothing()

    def write(self, path: str, content: bytes) -> None:
        """Write a file of the work or of the course."""
        path = os.path.normpath(os.path.join(self.folder, path))
        os.makedirs(os.path.dirname(path), exist_ok=True)
        mode = 0o755 if content.startswith(b"#!") else 0o644
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)

    def lay_out(self, sources: dict[str, str], imports_from: list[str]) -> None:
        """Write each source at its path in the working folder, and allow imports from there."""
        os.chdir(self.folder)
        for path, file in sources.items():
            self._write_source(path, file)
            self.names[os.path.normpath(os.path.join(self.folder, path))] = file
            for name, text in files_written_by(self.files[file]):
                if not (os.path.exists(name) or name in ("conftest.py", "__init__.py")):
                    self.write(name, text.encode("utf-8", "backslashreplace"))
        for path, source in self._given.items():
            self.write(path, source.encode())
        folders = (os.path.normpath(os.path.join(self.folder, one)) for one in imports_from)
        sys.path[:] = [*folders, *self._standard_path]
        for name in self.shadows:
            sys.modules.pop(name, None)
        finder: Any = self
        if finder not in sys.meta_path:
            sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
        invalidate_caches()

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        """Keep a scratch file that is called `random.py`, say, from replacing that module."""
        standard = name in sys.stdlib_module_names and name not in self.shadows
        return PathFinder.find_spec(name, self._standard_path) if standard else None

    def plain(self, text: str) -> str:
        return text.replace(self.folder + os.sep, "").replace(str(self.scratch), "...")

    def _own_modules(self) -> list[str]:
        loaded = list(sys.modules.items()) if self.names else []
        loaded = [pair for pair in loaded if self._there_before.get(pair[0]) is not pair[1]]
        files = ((name, getattr(module, "__dict__", {}).get("__file__")) for name, module in loaded)
        return [name for name, file in files if isinstance(file, str) and file in self.names]

    def _write_source(self, path: str, file: str) -> None:
        self._written[path] = file, self.files[file]
        with suppress(OSError):  # as with a name that this system does not allow
            self.write(path, self.files[file].encode("utf-8", "backslashreplace"))

    def _chmod(self, path: Any, mode: int, **options: object) -> None:
        self._change(path, int(mode), None)

    def _utime(self, path: Any, times: Any = None, *, ns: Any = None, **options: object) -> None:
        ns = ns or [int(seconds * 1e9) for seconds in times or [time.time()] * 2]
        self._change(path, None, ns)

    def _change(self, path: Any, mode: int | None, times: object) -> None:
        """The sandbox refuses these calls everywhere, so the grader makes them in our folder."""
        os.stat(path)
        self.wire.tell(change=os.path.abspath(os.fsdecode(path)), mode=mode, times=times)
        if not self.wire.receive():
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)

    def _skip_pauses(self) -> None:
        """Let the student's own pauses pass at once. The clocks still show them."""
        self._skipped, real_sleep = 0.0, time.sleep

        def sleep(seconds: float) -> None:
            theirs = sys._getframe(1).f_code.co_filename in self.names
            if theirs and 0 < seconds <= self.longest_pause:
                self._skipped = (self._skipped or 0) + seconds
            else:
                real_sleep(seconds)

        def moved_on(clock: Callable[[], float], unit: int) -> Callable[[], float]:
            return lambda: clock() + type(clock())((self._skipped or 0) * unit)

        vars(time)["sleep"] = sleep
        for clock in ("time", "monotonic", "perf_counter"):
            for name, unit in ((clock, 1), (f"{clock}_ns", 10**9)):
                vars(time)[name] = moved_on(vars(time)[name], unit)
