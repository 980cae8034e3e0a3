"""One child process, from its first request to its death."""

from contextlib import suppress
from os import read, write
from typing import Any, NamedTuple, NoReturn

from grader.model.faults import Disturbed, Fault, Frame
from grader.sandbox.launch import Sandbox
from grader.sandbox.messages import MAX_LINE, decode_line
from grader.sandbox.watchdog import Allowance, Watchdog

_MAX_EVENTS = 20_000  # before one answer; a flood of them is cheap for the child but not for us
_MAX_PRINTED = 200_000
_SIGKILL, _SIGSYS = 9, 31
_ENDING = 1, 2, 3, 10, 15  # HUP, INT, QUIT, USR1 and TERM, which no mistake in code brings


class Recorded(NamedTuple):
    """What a child that counts its steps has said of one call."""

    number: int
    steps: int
    lines: dict[tuple[str, int], int]  # how often each ran
    values: dict[str, str]
    types: list[tuple[str, int, str, str]]  # of variables, as far as they are new


class Connection:
    def __init__(self, sandbox: Sandbox, greeting: object = None) -> None:
        self.printed: list[tuple[int, str]] = []  # each text with the number of its call
        self.recorded: list[Recorded] = []
        self.effort = 0  # a count of the child's steps, each at about its microseconds
        self.alive = True
        self._room = _MAX_PRINTED
        self._process = sandbox.launch(greeting)
        self.guards = self._process.guards
        self.watchdog = Watchdog(self._process, Allowance(30, 60, 30, 60), sandbox)
        self._dump_starts = sandbox.policy.dump_starts
        self._scratch = sandbox.scratch
        self._buffer = b""
        self._position: list[Frame] = []
        self._known: dict[bytes, object] = {}  # short answers, which come again and again

    @property
    def calls(self) -> int:
        """How many requests have been answered."""
        return self.watchdog.call // 2

    def exchange(self, request: bytes) -> Any:
        """Send a request and return the answer, or raise Fault."""
        watchdog, process = self.watchdog, self._process
        watchdog.call += 1
        try:
            while (sent := write(process.writing, request)) < len(request):
                request = request[sent:]
            if not self._buffer:
                data = read(process.reading, 256)
                if data in self._known:
                    return self._known[data]
                self._buffer = data
            return self._answer()
        except OSError:  # the child has closed its end
            return self._answer()
        finally:
            watchdog.call += 1

    def take_printed(self) -> list[tuple[int, str]]:
        """Return what has been printed since the last time."""
        printed, self.printed, self._room = self.printed, [], _MAX_PRINTED
        return printed

    def close(self) -> int:
        """End the process and return its exit status."""
        if not self.alive:
            return 0
        self.alive = False
        self._process.kill()
        self.watchdog.close()
        return self._process.reap()

    def _answer(self) -> Any:
        for _ in range(_MAX_EVENTS):
            line = self._line()
            if line is None or line.startswith(self._dump_starts):
                self._died()
            try:
                message = decode_line(line)
            except Fault:
                break
            if isinstance(message, list):
                if len(line) < 16 and type(message[0]) is str and len(self._known) < 64:
                    self._known[line + b"\n"] = message[0]
                return message[0]
            if "fault" in message:
                if message["fatal"]:
                    self.close()
                frames = [tuple(frame) for frame in message["frames"]]
                kind = message["fault"]
                if kind == "endless":
                    kind = self.watchdog.allowance.use_up_a_call()
                said = kind, message["type"], message["text"]
                raise Fault(*said, frames, message["fatal"], message.get("bases", []))
            if "at" in message:
                self._position = [tuple(frame) for frame in message["at"]]
            elif "change" in message:
                changed = self._scratch and self._scratch.change(*message.values())
                with suppress(OSError):  # the next line will show that it has gone
                    write(self._process.writing, b"true\n" if changed else b"false\n")
            elif "steps" in message:
                self._note_steps(message)
            elif self._room > 0:
                self.printed.append((self.calls, message["printed"][: self._room]))
                self._room -= len(message["printed"]) + 1
        self.close()
        raise Fault("garbled")

    def _note_steps(self, message: dict[str, Any]) -> None:
        steps = max(0, message["steps"])
        self.effort += steps // 3
        if message["ran"] and len(self.recorded) < _MAX_EVENTS:
            lines = {(file, line): passes for file, line, passes in message["ran"][-500:]}
            values, types = dict(message["values"][:20]), list(map(tuple, message["types"][:500]))
            self.recorded.append(Recorded(self.calls, steps, lines, values, types))

    def _line(self) -> bytes | None:
        """Return the next line, or None at the end. One that is too long is returned empty."""
        while b"\n" not in self._buffer:
            if len(self._buffer) > MAX_LINE:
                return b""
            if not self._fill():
                return None
        line, _, self._buffer = self._buffer.partition(b"\n")
        return line

    def _fill(self) -> bool:
        more = read(self._process.reading, 1 << 16)
        self._buffer += more
        return bool(more)

    def _died(self) -> NoReturn:
        while len(self._buffer) < MAX_LINE and self._fill():
            pass
        confined = "seccomp" in self.guards  # so it cannot SIGKILL itself
        ended = confined and len(self._buffer) < MAX_LINE and self.watchdog.await_death()
        status, verdict = self.close(), self.watchdog.verdict
        from_outside = (status == -_SIGKILL and ended) or (-status in _ENDING and not verdict)
        if from_outside or verdict == "stopped":
            raise Disturbed("something outside the grader killed or stopped the student's process")
        if status == -_SIGSYS and "supervisor" in self.guards:
            raise Fault("processes")
        dump = self._buffer.decode("ascii", "replace")
        raise Fault(verdict or "crash", text=dump, frames=self._position if verdict else [])
