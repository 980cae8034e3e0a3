"""Starts children by a policy: forked from a clean server on Linux, as new processes elsewhere."""

from __future__ import annotations

import json
import os
import platform
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.model.errors import UsageError, suggest
from grader.model.faults import Disturbed, GraderFault
from grader.model.files import PACKAGE
from grader.model.policy import Policy

if TYPE_CHECKING:
    from grader.sandbox.scratch import Scratch

MODES = ("full", "no-landlock", "portable")
_BOOT = (
    "import sys; del sys.path[0]; sys.path.append(sys.argv[1]); import grader.sandbox.child.boot"
)


def sandbox_mode() -> str:
    """Return the strongest mode of this system, unless MAZE_GRADER_SANDBOX asks for less."""
    mode = os.environ.get("MAZE_GRADER_SANDBOX") or "full"
    if mode not in MODES:
        raise UsageError(f"MAZE_GRADER_SANDBOX cannot be '{mode}'. {suggest(mode, MODES)}")
    return mode if sys.platform == "linux" else "portable"


@dataclass
class Process:
    pid: int
    reading: int
    writing: int
    kill: Callable[[], None]
    reap: Callable[[], int]  # closes the pipes and returns the exit status
    # Each makes it write its stack and end, if it can. They are tried in this order.
    requests_for_stack: Sequence[Callable[[], None]] = ()
    guards: list[str] = field(default_factory=list)  # those that took hold


class Sandbox:
    """Starts one child at a time."""

    def __init__(self, policy: Policy, unconfined: bool = False) -> None:
        self.policy = policy
        self._unconfined = unconfined  # whether a child may run where the guards do not hold
        mode = sandbox_mode()
        self._forks = mode != "portable"
        self.scratch: Scratch | None = None
        if policy.scratch:
            from grader.sandbox import scratch  # slow to import, and few assignments need it

            self.scratch = scratch.Scratch()
        orders = vars(policy) | {"dump_starts": (), "opens_files": policy.opens_files, "mode": mode}
        self._command = policy.command
        if self.scratch:
            self._command = tuple(w.replace("{scratch}", self.scratch.path) for w in policy.command)
            orders |= {"command": self._command, "working_folder": self.scratch.working_folder}
        orders["scratch"] = self.scratch and self.scratch.path
        self._orders = _line(orders)
        self._server: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def confines(self, guards: list[str]) -> bool:
        """Return whether these guards keep a child from files, the network and other processes."""
        # Without Landlock, the filter can keep a child from files only by refusing them all.
        files = "landlock" in guards or not self.policy.opens_files
        return (
            "seccomp" in guards and files and ("supervisor" in guards or not self.policy.processes)
        )

    def keeps_secrets(self, guards: list[str]) -> bool:
        """Return whether they at least keep it from the network, and from our private files."""
        files = "landlock" in guards or "nobody" in guards or not self.policy.opens_files
        return "seccomp" in guards and files

    def guards(self) -> list[str]:
        """Return the guards that take hold here, as a real child reports them."""
        process = self._start(None)
        process.kill()
        process.reap()
        return process.guards

    def launch(self, greeting: object = None) -> Process:
        """Return a confined child, which waits for its first request."""
        process = self._start(greeting)
        if not (self._unconfined or self.confines(process.guards)):
            process.kill()
            process.reap()
            raise UsageError(
                f"On {platform.node()}, student code cannot be kept from files and the network. "
                "Run `maze-grader doctor` there, or accept that with --allow-unconfined."
            )
        return process

    def stop_server(self) -> None:
        """End the fork server, and with it any child. The next child gets a new one."""
        if self._server:
            server, channel = self._server
            self._server = None
            channel.close()
            server.kill()
            server.wait()

    def close(self) -> None:
        """End all processes, and remove the scratch folder."""
        self.stop_server()
        if self.scratch:
            self.scratch.remove()

    def _empty_scratch(self) -> None:
        if self.scratch:
            self.scratch.empty()

    def _start(self, greeting: object) -> Process:
        self._empty_scratch()
        if self._forks:
            process = self._fork()
        elif self.policy.command:
            folder = self.scratch.fill({}) if self.scratch else None
            return _spawn(self._command, subprocess.DEVNULL, folder)
        else:
            process = _spawn(_helper())
            _send(process.writing, self._orders)
            _expect_ready(_read_answer(process.reading))
        _send(process.writing, _line(greeting))
        process.guards = _read_answer(process.reading)
        return process

    def _fork(self) -> Process:
        if self._server is None:
            channel, far_end = socket.socketpair()
            with far_end:
                self._server = _popen(_helper(), far_end.fileno()), channel
            channel.sendall(self._orders)
            _expect_ready(_read_answer(channel.fileno()))
            self._empty_scratch()  # so that its first child finds what the others do
        _, channel = self._server
        (child_reads, writing), (reading, child_writes) = os.pipe(), os.pipe()
        with suppress(ConnectionError):  # reading the answer will show that it has gone
            socket.send_fds(channel, [b"f"], [child_reads, child_writes])
        os.close(child_reads)
        os.close(child_writes)
        pid: int = _read_answer(channel.fileno())

        def send(number: int) -> None:
            with suppress(ProcessLookupError):
                os.kill(pid, number)
                if self.policy.processes and number == signal.SIGKILL:
                    os.killpg(pid, number)

        def reap() -> int:
            os.close(reading)
            os.close(writing)
            with suppress(ConnectionError):
                channel.sendall(b"w")
            return int(_read_answer(channel.fileno()))

        signals = (signal.SIGUSR2, signal.SIGUSR1) if self.policy.dump_starts else ()
        requests = [partial(send, number) for number in signals]
        return Process(pid, reading, writing, partial(send, signal.SIGKILL), reap, requests)


def _helper() -> list[str]:
    """Return the command of the sandbox's own program, `child/boot.py`."""
    # In a virtual environment on Windows, sys.executable only launches the real one.
    python = getattr(sys, "_base_executable", sys.executable)
    # Not `-I`, which would ignore PYTHONHASHSEED and so let the order of sets vary.
    return [python, "-S", "-s", "-B", "-W", "ignore", "-c", _BOOT, str(PACKAGE.parent)]


def _popen(
    command: Sequence[str], pipe: int, errors: int | None = None, folder: str | None = None
) -> subprocess.Popen[bytes]:
    environment = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "MALLOC_ARENA_MAX": "1"}
    environment["OMP_NUM_THREADS"] = environment["OPENBLAS_NUM_THREADS"] = "1"
    for name in ("SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME"):  # without which it may not start
        if name in os.environ:
            environment[name] = os.environ[name]
    return subprocess.Popen(
        command,
        stdin=pipe,
        stdout=pipe,
        stderr=errors,
        env=environment,
        cwd=folder or Path(sys.prefix).anchor,
        # Ctrl-C must not reach a child, where it would look like the student's crash.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _spawn(command: Sequence[str], errors: int | None = None, folder: str | None = None) -> Process:
    child = _popen(command, subprocess.PIPE, errors, folder)
    assert child.stdin and child.stdout
    requests, answers = child.stdin, child.stdout

    def reap() -> int:
        with suppress(OSError):
            requests.close()
        answers.close()
        return child.wait()

    return Process(child.pid, answers.fileno(), requests.fileno(), child.kill, reap)


def _line(data: object) -> bytes:
    return f"{json.dumps(data)}\n".encode()


def _send(descriptor: int, data: bytes) -> None:
    with suppress(BrokenPipeError):  # likewise
        while data:
            data = data[os.write(descriptor, data) :]


def _read_answer(descriptor: int) -> Any:
    """Read from a process that has not yet seen any student's code."""
    data = b""
    while not data.endswith(b"\n"):
        more = b""
        with suppress(ConnectionError):
            more = os.read(descriptor, 4096)
        if not more:
            raise Disturbed("the sandbox's own process has ended")
        data += more
    return json.loads(data.partition(b"\n")[0])[0]


def _expect_ready(refusal: tuple[bool, str] | None) -> None:
    if refusal:
        users_fault, message = refusal
        raise (UsageError if users_fault else GraderFault)(message)
