"""Answers the grader's requests, and turns whatever student code raises into data."""

import faulthandler
import os
import re
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from grader.languages.python.child import portable
from grader.languages.python.child.program import Program
from grader.sandbox.child.resident import Refusal, Resident
from grader.sandbox.child.wire import Wire, leave

_COMMON = "__future__ collections copy dataclasses functools heapq itertools math typing"
# Standard modules import these only when first used, which is too late if nothing can be opened.
_LATE = "_strptime encodings.ascii encodings.cp1252 encodings.latin_1 encodings.utf_16 "
_LATE += "encodings.utf_8_sig encodings.unicode_escape linecache traceback unicodedata warnings"
_ONLY_FOR_PEOPLE = {"doctest", "pdb", "pydoc", "readline", "tkinter", "webbrowser"}
_ACT_ON_IMPORT = {"antigravity", "idlelib", "test", "this", "turtledemo"}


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


class _Libraries:
    """Finds the installed packages that are allowed, with no folder of them on the path."""

    def __init__(self, files: dict[str, str]) -> None:
        self.files = files

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in self.files:
            return None
        if os.path.isdir(self.files[name]):  # a package with no __init__.py
            spec = ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = [self.files[name]]
            return spec
        from importlib.util import spec_from_file_location

        return spec_from_file_location(name, self.files[name])


def load(policy: dict[str, Any]) -> Resident:
    """Return the server, with the libraries, the given packages and the drivers loaded."""
    setup = policy["setup"]
    libraries: Any = _Libraries(setup["libraries"])
    sys.meta_path.append(libraries)
    for name in set(setup["preload"]).intersection(libraries.files):
        with suppress(Exception):  # it will fail again where it is used, with its line
            import_module(name)
    finder: Any = _Given(setup["given"])
    sys.meta_path.insert(0, finder)
    try:
        given = [import_module(name) for name in finder.paths]
    except Exception as error:
        advice = "Mend it; it may import only the standard library and `libraries`."
        raise Refusal(True, f"The given package does not load: {error!r}. {advice}") from None
    sys.meta_path.remove(finder)
    sys.modules["submission"] = ModuleType("submission")
    try:
        return Server(
            Program(given, setup["wall_seconds"], policy["scratch"]),
            setup["drivers"],
            policy["readable"],
        )
    except Exception as error:
        raise Refusal(False, f"a check's driver does not load: {error!r}") from None


class Server(Resident):
    def __init__(self, program: Program, sources: list[str], readable: list[str]) -> None:
        self.program, self.readable = program, readable
        self.drivers: list[dict[str, Any]] = []
        self.driver = 0  # of the present run
        for number, source in enumerate(sources):
            driver = sys.modules["driver"] = ModuleType("driver")
            exec(compile(source, f"<driver {number}>", "exec"), vars(driver))
            self.drivers.append(vars(driver))
            if hasattr(driver, "prepare"):
                driver.prepare(program)
        program.remember_given()

    def warm_up(self) -> None:
        _preload(_COMMON.split())

    def open_everything(self, greeting: Any) -> None:
        before = set(sys.modules)
        _preload(greeting or f"{_COMMON} {_LATE}".split())
        for name in sorted(sys.modules.keys() - before) if greeting else ():
            _preload(_imported_late_by(sys.modules[name]))

    def serve(self, wire: Wire, guards: list[str]) -> None:
        program, surroundings, tracer = self.program, self.program.surroundings, self.program.tracer
        program.wire = wire
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # or it would look like their exception
        # These write the stack to the pipe even when the interpreter is stuck or dying.
        faulthandler.enable(wire.writing)
        if hasattr(faulthandler, "register"):
            faulthandler.register(signal.SIGUSR1, wire.writing, chain=True)
        if not guards:
            portable.report_position(program)
            if not any("REAL_GUARDS_ONLY" in driver for driver in self.drivers):
                portable.imitate_guards(self.readable, program.scratch)
        reserve = [bytes(1 << 21)]  # room in which to report that memory has run out
        ours: dict[str, Callable[..., object]] = {
            ".receive": Program.receive,
            ".load": self._load,
            ".state": Program.state,
        }
        while True:
            name, *arguments = wire.receive()
            surroundings.slept = 0
            returned = False
            try:
                operation = ours.get(name) or self.drivers[self.driver][name]
                if tracer.limit and name not in ours:
                    answer = self._counted(operation, arguments)
                else:
                    answer = operation(program, *arguments)
                returned = True
                if surroundings.screen.pending or (tracer.limit and name != ".receive"):
                    program.flush()
                wire.reply(answer)
            except MemoryError as error:
                reserve.clear()
                self._report(error, "memory", name, returned)
                leave(0)
            except BaseException as error:
                kind = "exit" if isinstance(error, SystemExit) else "exception"
                self._report(error, kind, name, returned)

    def _counted(self, operation: Callable[..., object], arguments: list[Any]) -> object:
        self.program.tracer.begin(self.program.tracer.limit)
        try:
            return operation(self.program, *arguments)
        finally:
            self.program.tracer.end()

    def _load(self, program: Program, driver: int, *arguments: Any) -> object:
        self.driver = driver
        if "begin" in self.drivers[driver]:
            self.drivers[driver]["begin"](program)
        return program.load(*arguments)

    def _report(self, error: BaseException, kind: str, operation: str, returned: bool) -> None:
        stack, trace = [], error.__traceback__
        while trace:
            stack.append((trace.tb_frame, trace.tb_lineno))
            trace = trace.tb_next
        frames = self.program.known_frames(stack)
        if not frames and not operation.startswith("."):
            # The driver's function could not be called, or its answer is not plain data.
            line = self.drivers[self.driver][operation].__code__.co_firstlineno if returned else 0
            frames = [(f"<driver {self.driver}>", line, operation)]
        try:
            text = str(error)[:500]
        except BaseException:
            text = ""
        if isinstance(error, SyntaxError) and error.filename in self.program.importer.files:
            frames.append((error.filename, error.lineno or 1, ""))
            kind, text = "syntax", error.msg
        self.program.flush()
        self.program.wire.tell(
            fault=kind, type=type(error).__name__, text=text, frames=frames, fatal=kind == "memory"
        )


def _imported_late_by(module: ModuleType) -> list[str]:
    """Return what a standard module imports inside its functions, as argparse does shutil."""
    path = getattr(module, "__file__", None) or ""
    if not path.endswith(".py"):
        return []
    with open(path, encoding="latin-1") as file:
        source = file.read().partition("\nif __name__ ==")[0]
    names = re.findall(r"(?m)^ +(?:import ([\w.]+)|from ([\w.]+) import )", source)
    return sorted({"".join(pair) for pair in names} - _ONLY_FOR_PEOPLE)


def _preload(names: list[str]) -> None:
    for name in names:
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names and top not in _ACT_ON_IMPORT and ".__" not in name:
            with suppress(Exception):
                import_module(name)
