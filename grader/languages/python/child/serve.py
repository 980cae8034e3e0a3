"""Answers the grader's requests, and turns whatever student code raises into data."""

import os
import re
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType
from typing import Any

from grader.languages.python.child import endless, portable, position
from grader.languages.python.child.installed import allow_libraries
from grader.languages.python.child.on_disk import OnDisk
from grader.languages.python.child.program import Program, TrialStopped
from grader.languages.python.child.refereed import Refereed
from grader.sandbox.child.resident import Refusal, Resident
from grader.sandbox.child.wire import Wire, leave

_COMMON = "__future__ collections copy dataclasses functools heapq itertools math typing"
# Standard modules import these only when first used, which is too late if nothing can be opened.
_LATE = "_strptime encodings.ascii encodings.cp1252 encodings.latin_1 encodings.utf_16 "
_LATE += "encodings.utf_8_sig encodings.unicode_escape linecache traceback unicodedata warnings"
_ONLY_FOR_PEOPLE = {"doctest", "pdb", "pydoc", "readline", "tkinter", "webbrowser"}
_ACT_ON_IMPORT = {"antigravity", "idlelib", "test", "this", "turtledemo"}


def load(policy: dict[str, Any]) -> Resident:
    """Return the server, with the libraries, the given packages and the drivers loaded."""
    setup = policy["setup"]
    allow_libraries(setup["libraries"], setup["metadata"])
    os.environ["MPLBACKEND"] = "Agg"  # plots need no display
    for name in setup["preload"]:
        with suppress(Exception):  # it will fail again where it is used, with its line
            import_module(name)
    program: Program
    if setup["real_files"]:
        program = OnDisk(setup, policy["scratch"], policy["working_folder"])
    else:
        program = Refereed(setup, policy["scratch"])
    try:
        return Server(program, setup["drivers"], policy)
    except Exception as error:
        raise Refusal(False, f"a check's driver does not load: {error!r}") from None


class Server(Resident):
    def __init__(self, program: Program, sources: list[str], policy: dict[str, Any]) -> None:
        self.program, self.policy = program, policy
        self.drivers: list[dict[str, Any]] = []
        self.driver = 0  # of the present run
        for number, source in enumerate(sources):
            driver = ModuleType(f"<driver {number}>")
            sys.modules[driver.__name__] = driver
            exec(compile(source, driver.__name__, "exec"), vars(driver))
            self.drivers.append(vars(driver))
            if hasattr(driver, "prepare"):
                driver.prepare(program)
        program.prepared()

    def warm_up(self) -> None:
        _preload(_COMMON.split())

    def open_everything(self, greeting: Any) -> None:
        before = set(sys.modules)
        _preload(greeting or f"{_COMMON} {_LATE}".split())
        for name in sorted(sys.modules.keys() - before) if greeting else ():
            _preload(_imported_late_by(sys.modules[name]))

    def serve(self, wire: Wire, guards: list[str]) -> None:
        program, screen, tracer = self.program, self.program.screen, self.program.tracer
        program.wire = wire
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # or it would look like their exception
        position.report_on_signals(program)
        if not self.policy["processes"]:  # another of which could end a loop, by a signal
            endless.watch_for_loops(program)
        if not guards:
            position.report_often(program)
        exposed = not guards or (self.policy["opens_files"] and "landlock" not in guards)
        if exposed and self.policy["setup"]["imitates_guards"]:
            portable.imitate_guards(self.policy)
        reserve = [bytes(1 << 21)]  # room in which to report that memory has run out
        ours: dict[str, Callable[..., object]] = {
            ".receive": type(program).receive,
            ".load": self._load,
            ".leaves_nothing": lambda program: "Y" if program.leaves_nothing() else "N",
        }
        while True:
            name, *arguments = wire.receive()
            program.slept = 0
            returned = False
            try:
                operation = ours.get(name) or self.drivers[self.driver][name]
                if tracer.limit and name not in ours:
                    answer = self._counted(operation, arguments)
                else:
                    answer = operation(program, *arguments)
                returned = True
                if screen.pending or (tracer.limit and name != ".receive"):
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
            text = self.program.plain(str(error)[:2000])[:500]
        except BaseException:
            text = ""
        type_name = type(error).__name__
        if isinstance(error, TrialStopped):
            (kind, text), type_name = error.args, ""
        elif isinstance(error, AttributeError):
            text += _nearest_member(error)
        if isinstance(error, SyntaxError) and error.filename in self.program.names:
            frames.append((self.program.names[error.filename], error.lineno or 1, ""))
            kind, text = "syntax", error.msg
        self.program.flush()
        self.program.wire.tell(
            fault=kind,
            type=type_name,
            bases=[base.__name__ for base in type(error).__mro__[1:-1]],
            text=text,
            frames=frames,
            fatal=kind == "memory",
        )


def _nearest_member(error: AttributeError) -> str:
    """Return a sentence, if the name was read and not set. It may be a misspelling."""
    with suppress(Exception):
        if error.name and error.obj is not None:
            members = {_letters(name): name for name in dir(error.obj) if name[:1] != "_"}
            wanted = _letters(error.name)
            near = [*filter(members.__contains__, [wanted.removeprefix("get")])]
            for name in near or get_close_matches(wanted, members, 1, 0.7):
                return f". The nearest is '{members[name]}'"
    return ""


def _letters(name: str) -> str:
    return name.lower().replace("_", "")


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
