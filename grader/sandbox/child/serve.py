"""Answers the grader's requests, and turns whatever student code raises into data."""

import faulthandler
import os
import signal
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from .program import Program
from .wire import Wire, leave


def silence() -> None:
    """Point the standard streams at the null device."""
    null = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(null, stream)
    os.close(null)


class _Given:
    """Imports the given packages from their sources."""

    def __init__(self, files: dict[str, str]) -> None:
        self.files = files
        self.paths = {
            path[:-3].removesuffix("/__init__").replace("/", "."): path for path in sorted(files)
        }

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in self.paths:
            return None
        loader: Any = self
        return ModuleSpec(name, loader, is_package=self.paths[name].endswith("/__init__.py"))

    def create_module(self, spec: ModuleSpec) -> None:
        """The default will do."""

    def exec_module(self, module: ModuleType) -> None:
        path = self.paths[module.__name__]
        exec(compile(self.files[path], f"<given {path}>", "exec"), vars(module))


class Server:
    def __init__(self, setup: dict[str, Any]) -> None:
        finder: Any = _Given(setup["given"])
        sys.meta_path.insert(0, finder)
        given = [import_module(name) for name in finder.paths]
        sys.meta_path.remove(finder)
        sys.modules["submission"] = ModuleType("submission")
        self.program = Program(given, setup["wall_seconds"])
        self.drivers: list[dict[str, Any]] = []
        for source in setup["drivers"]:
            driver = sys.modules["driver"] = ModuleType("driver")
            exec(compile(source, "<driver>", "exec"), vars(driver))
            self.drivers.append(vars(driver))
            if hasattr(driver, "prepare"):
                driver.prepare(self.program)
        self.program.remember_given()

    def serve(self, wire: Wire, confine: Callable[[list[str]], list[str]]) -> None:
        """Confine this process, then answer requests until it is killed."""
        program, surroundings = self.program, self.program.surroundings
        program.wire = wire
        # These write the stack to the pipe even when the interpreter is stuck or dying.
        faulthandler.enable(wire.writing)
        if hasattr(faulthandler, "register"):
            faulthandler.register(signal.SIGUSR1, wire.writing, chain=True)
        wire.reply(confine(wire.receive()[1]))  # before any of the student's code is here
        reserve = [bytes(1 << 21)]  # room in which to report that memory has run out
        operations: dict[str, Callable[..., object]] = {}

        def load(program: Program, driver: int, *arguments: Any) -> object:
            operations.update(self.drivers[driver])
            if "begin" in self.drivers[driver]:
                self.drivers[driver]["begin"](program)
            return program.load(*arguments)

        operations[".receive"] = Program.receive
        operations[".leave_out"] = lambda program, left_out: program.importer.leave_out(left_out)
        operations[".load"] = load
        while True:
            name, *arguments = wire.receive()
            surroundings.slept = 0
            operation = operations[name]
            try:
                answer = operation(program, *arguments)
                if surroundings.screen.pending:
                    program.flush()
                wire.reply(answer)
            except MemoryError as error:
                reserve.clear()
                self._report(error, "memory")
                leave(0)
            except BaseException as error:
                self._report(error, "exit" if isinstance(error, SystemExit) else "exception")

    def _report(self, error: BaseException, kind: str) -> None:
        stack, trace = [], error.__traceback__
        while trace:
            stack.append((trace.tb_frame, trace.tb_lineno))
            trace = trace.tb_next
        frames = self.program.own_frames(stack)
        try:
            text = str(error)[:500]
        except BaseException:
            text = ""
        if isinstance(error, SyntaxError) and error.filename in self.program.importer.files:
            frames.append((error.filename, error.lineno or 1, "<syntax>"))
            text = error.msg
        self.program.flush()
        text = f"{type(error).__name__}: {text}".removesuffix(": ")
        self.program.wire.tell(fault=kind, text=text, frames=frames, fatal=kind == "memory")
