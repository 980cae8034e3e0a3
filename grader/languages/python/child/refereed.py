"""Work that a referee calls. It is held in memory, so it is confined even if no file can be opened.

Each run of it must come out the same, so its clock follows the seed, and nobody is at its keyboard.
"""

import builtins
import io
import random
import sys
import time
from importlib import import_module
from types import ModuleType
from typing import Any

from grader.languages.python.child import dice
from grader.languages.python.child.importer import Given, Work
from grader.languages.python.child.program import Program
from grader.languages.python.child.snapshot import Snapshot
from grader.sandbox.child.resident import Refusal

_EPOCH = 1_700_000_000.0


class Refereed(Program):
    loading = False  # whether top-level code is running
    first_look_at_a_loop = 0.02

    def __init__(self, setup: dict[str, Any], scratch: str | None) -> None:
        self._given = _import_given(setup["given"])
        super().__init__(setup, scratch, {})
        packages = {module.__name__.partition(".")[0] for module in self._given}
        self._work = Work({*sys.stdlib_module_names, *setup["libraries"]}, packages)
        self._wall_seconds: float = setup["wall_seconds"]
        self._now, self._slept_in_all = _EPOCH, 0.0

        class Keyboard(io.TextIOBase):
            read = readline = __next__ = self.stopper("input")
            buffer = property(lambda self: self)

        self._keyboard = Keyboard()
        vars(builtins).update(input=self.stopper("input"))
        vars(time).update(sleep=self._sleep, time=self._time, time_ns=self._time_ns)
        dice.replace_entropy(vars(random)["_inst"])  # so that any use of chance shows in its state

    @property
    def modules(self) -> list[ModuleType]:
        return list(self._work.modules.values())

    def prepared(self) -> None:
        self._originals = Snapshot(self._given)  # to which every run returns

    def receive(self, work: dict[str, Any], counting: Any) -> None:
        super().receive(work, counting)
        self.names.update({file: file for file in self.files})
        self._work.take(self.files, self.aliases, self.shadows)
        self._slept_in_all = 0
        finder: Any = self._work
        if finder not in sys.meta_path:
            sys.meta_path.insert(0, finder)

    def load(self, file: str, name: str, seed: int, keep: int, steps: int, report: bool) -> object:
        vars(builtins).update(self._builtins)
        self._originals.restore(additions=True)
        self.screen.connect()
        sys.stdin = self._keyboard
        sys.setrecursionlimit(1000)
        self._reset(0, 1)
        self.target, self.loading = None, True
        if steps:
            self.tracer.begin(steps)
        before = self.tracer.steps
        try:
            module = self._work.fresh(file)
            self.target = vars(module).get(name) if name else module
        finally:
            self.loading = False
            if steps:
                self.tracer.end()
        printed, patched = bool(self.screen.pending), self._originals.restore(additions=False)
        self._reset(seed, keep)
        if not report:
            return "Y" if callable(self.target) or not name else "N"
        return {"printed": printed, "patched": patched, "steps": self.tracer.steps - before}

    def leaves_nothing(self) -> bool:
        return super().leaves_nothing() and not self._slept_in_all

    def _reset(self, seed: int, keep: int) -> None:
        self._now = _EPOCH + seed
        self.screen.clear(keep)
        dice.seed_everything(seed)

    def _sleep(self, seconds: float) -> None:
        """Count a pause against the limits as if it were waited for, but move the clock at once."""
        self._now += seconds
        if not (self.skips_pauses and seconds <= self.longest_pause):
            self.slept += seconds
            self._slept_in_all += seconds
        if self.slept > self._wall_seconds or self._slept_in_all > self.longest_pause:
            self.stop("wall")

    def _time(self) -> float:
        self._now += 0.0001
        return self._now

    def _time_ns(self) -> int:
        return int(self._time() * 1e9)


def _import_given(files: dict[str, str]) -> list[ModuleType]:
    finder: Any = Given(files)
    sys.meta_path.insert(0, finder)
    try:
        return [import_module(name) for name in finder.paths]
    except Exception as error:
        advice = "Mend it; it may import only the standard library and `libraries`."
        raise Refusal(True, f"The given package does not load: {error!r}. {advice}") from None
    finally:
        sys.meta_path.remove(finder)
