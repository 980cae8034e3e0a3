"""Runs in the student's process: runs a script as `python FILE` would, at a terminal of files.

terminal.py describes those files.
"""

from __future__ import annotations

import _io
import atexit
import builtins
import gc
import io
import os
import posixpath
import sys
from contextlib import suppress
from types import FrameType, FunctionType, ModuleType
from typing import Any

Program = Any  # the plugin page lists its members
_plain_input = builtins.input
_screen: Screen | None = None
_EVERY_READ = 1000  # are noted, and after those only the first that follows some output
_MOST_ENDS = 100  # calls of `input` once there is no more, as in a loop that catches the error


class Screen(io.RawIOBase):
    def __init__(self, program: Program, most: int) -> None:
        self._program, self._most, self.size = program, most, 0

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        self.size += os.write(1, data) if self is _screen else 0  # and not that of an earlier run
        if self.size > self._most:
            self._program.stop("flood")
        return len(data)


class Keyboard(io.RawIOBase):
    """Gives a line at a time, as a person would, so that each prompt comes before its read."""

    def __init__(self, screen: Screen, text: io.TextIOWrapper) -> None:
        with open("../input", "rb") as file:
            self._typed = io.BytesIO(file.read())
        self._screen, self._text, self.log = screen, text, _opened("../reads")
        self._reads, self._size_at_last = 0, -1
        self.prompt = 0  # bytes that `input` has just been given

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def readinto(self, buffer: Any) -> int:
        line = self._typed.readline(len(buffer))
        buffer[: len(line)] = line
        with suppress(ValueError):  # they have closed it
            self._text.flush()
        self._reads += 1
        if self._reads < _EVERY_READ or self._screen.size > self._size_at_last or not line:
            self._size_at_last = self._screen.size
            os.write(self.log, b"%d %d %d\n" % (self._screen.size, self.prompt, self._typed.tell()))
        self.prompt = 0
        return len(line)


def prepare(program: Program) -> None:
    """Keep what is here already out of `_flush`'s way, and out of the student's exit."""
    atexit._clear()
    gc.freeze()


def run(program: Program, orders: dict[str, Any]) -> tuple[int, bool]:
    """Return the exit status, and whether the script has a `main` that needs no arguments."""
    paths = {file: file for file in program.files} | program.aliases
    home, file = f"/{orders['home']}", orders["file"]
    sources = {posixpath.relpath(f"/{path}", home): own for path, own in paths.items()}
    script = [path for path, own in sources.items() if own == file][-1]
    sources = {path: own for path, own in sources.items() if not path.startswith("../../../")}
    program.lay_out(sources, [posixpath.dirname(script)])
    keyboard = _connect(program, orders["most"])
    try:
        return _run_script(program, script, orders)
    finally:
        _flush()
        os.close(keyboard.log)
        vars(builtins).update(input=_plain_input)


def _run_script(program: Program, script: str, orders: dict[str, Any]) -> tuple[int, bool]:
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__, sys.argv = os.path.abspath(script), [script, *orders["arguments"]]
    status: object = 0
    try:
        _execute(program.source(orders["file"]), module, orders["calls_main"])
    except SystemExit as exit:
        status = exit.code or 0
    has_main = _needs_nothing(vars(module).get("main"))
    del module
    _end(program)
    return status & 255 if isinstance(status, int) else 1, has_main


def _opened(path: str) -> int:
    return os.open(path, os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o644)


def _connect(program: Program, most: int) -> Keyboard:
    global _screen
    for stream, opened in enumerate([os.open("../input", os.O_RDONLY), _opened("../output")]):
        os.dup2(opened, stream)
        os.close(opened)
    screen = _screen = Screen(program, most)
    text = io.TextIOWrapper(io.BufferedWriter(screen), "utf-8", newline="\n")
    keyboard = Keyboard(screen, text)
    ends = 0

    def ask(prompt: object = "", /) -> str:
        nonlocal ends
        prompt = str(prompt)
        keyboard.prompt = len(prompt.encode("utf-8", "replace"))
        try:
            return _plain_input(prompt)
        except EOFError:
            if (ends := ends + 1) > _MOST_ENDS:
                program.stop("input")
            raise

    typed = io.TextIOWrapper(io.BufferedReader(keyboard), "utf-8")
    vars(sys).update(stdin=typed, __stdin__=typed, stdout=text, __stdout__=text)
    vars(builtins).update(input=ask)
    return keyboard


def _execute(source: str, module: ModuleType, calls_main: bool) -> None:
    """Run the script. With `calls_main`, call its `main` too, unless the script does."""

    def watch(frame: FrameType, event: str, argument: object) -> None:
        nonlocal calls_main
        if frame.f_code.co_name == "main":
            calls_main = False
            sys.setprofile(None)

    code = compile(source, str(module.__file__), "exec", dont_inherit=True)
    sys.setprofile(watch if calls_main else None)
    try:
        exec(code, vars(module))
    finally:
        sys.setprofile(None)
    if calls_main and callable(main := vars(module).get("main")):
        main()


def _needs_nothing(main: object) -> bool:
    return isinstance(main, FunctionType) and main.__code__.co_argcount == len(
        main.__defaults__ or ()
    )


def _flush() -> None:
    """Write out every open file, as the interpreter does when it ends."""
    for file in [one for one in gc.get_objects() if issubclass(type(one), _io._IOBase)]:
        with suppress(Exception):
            file.flush()


def _end(program: Program) -> None:
    """Do the rest of what it does then: wait for threads, run what waits for the end, and tidy."""
    if threading := sys.modules.get("threading"):
        for thread in threading.enumerate():
            if not thread.daemon and thread is not threading.current_thread():
                thread.join()
    atexit._run_exitfuncs()
    _flush()
    for name in {"__main__", *(module.__name__ for module in program.modules)}:
        sys.modules.pop(name, None)
    gc.collect()
    program.is_tidy = True
