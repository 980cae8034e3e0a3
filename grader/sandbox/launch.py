"""Starts children: forked from a clean server on Linux, as new interpreters elsewhere."""

from __future__ import annotations

import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.core.assignment import Limits
from grader.core.errors import UsageError, suggest

MODES = ("full", "no-landlock", "portable")
_BOOT = "import sys; sys.path[0] = sys.argv[1]; from child.boot import main; main()"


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
    ask_for_stack: Callable[[], None]  # makes it write its stack, if it can, and die
    reap: Callable[[], int]  # closes the pipes and returns the exit status


class Launcher:
    """Starts one child at a time for one assignment."""

    def __init__(
        self,
        given: dict[str, str],
        drivers: Sequence[str],
        limits: Limits,
        unconfined: bool = True,
        reminders: bool = True,
    ) -> None:
        self.unconfined = unconfined  # whether a child may run without seccomp
        mode = sandbox_mode()
        self._forks = mode != "portable"
        setup = {
            "given": given,
            "drivers": drivers,
            "fork": self._forks,
            "landlock": mode == "full",
            "reminders": reminders,
            "memory_mb": limits.memory_mb,
            "wall_seconds": limits.wall_seconds,
        }
        self._setup = f"{json.dumps(setup)}\n".encode()
        self._server: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def launch(self) -> Process:
        """Return a new child, which waits for its first request."""
        return self._fork() if self._forks else self._spawn()

    def close(self) -> None:
        """End the fork server, and with it any child."""
        if self._server:
            server, channel = self._server
            self._server = None
            channel.close()
            server.kill()
            server.wait()

    def _spawn(self) -> Process:
        child = _interpreter(subprocess.PIPE)
        assert child.stdin and child.stdout
        requests, answers = child.stdin, child.stdout
        requests.write(self._setup)
        requests.flush()
        _expect_ready(_read_answer(answers.fileno()))

        def reap() -> int:
            with suppress(OSError):
                requests.close()
            answers.close()
            return child.wait()

        return Process(child.pid, answers.fileno(), requests.fileno(), child.kill, child.kill, reap)

    def _fork(self) -> Process:
        if self._server is None:
            channel, far_end = socket.socketpair()
            with far_end:
                self._server = _interpreter(far_end.fileno()), channel
            channel.sendall(self._setup)
            _expect_ready(_read_answer(channel.fileno()))
        _, channel = self._server
        (child_reads, writing), (reading, child_writes) = os.pipe(), os.pipe()
        socket.send_fds(channel, [b"f"], [child_reads, child_writes])
        os.close(child_reads)
        os.close(child_writes)
        pid: int = _read_answer(channel.fileno())

        def send(number: int) -> None:
            with suppress(ProcessLookupError):
                os.kill(pid, number)

        def reap() -> int:
            os.close(reading)
            os.close(writing)
            channel.sendall(b"w")
            return int(_read_answer(channel.fileno()))

        return Process(
            pid, reading, writing, lambda: send(signal.SIGKILL), lambda: send(signal.SIGUSR1), reap
        )


def _interpreter(pipe: int) -> subprocess.Popen[bytes]:
    # Not `-I`, which would ignore PYTHONHASHSEED and so let the order of sets vary.
    environment = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "MALLOC_ARENA_MAX": "1"}
    for name in ("SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME"):  # without which it may not start
        if name in os.environ:
            environment[name] = os.environ[name]
    # In a virtual environment on Windows, sys.executable only launches the real one.
    python = getattr(sys, "_base_executable", sys.executable)
    return subprocess.Popen(
        [python, "-S", "-s", "-B", "-W", "ignore", "-c", _BOOT, str(Path(__file__).parent)],
        stdin=pipe,
        stdout=pipe,
        env=environment,
        cwd=Path(sys.prefix).anchor,
        # Ctrl-C must not reach a child, where it would look like the student's crash.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _read_answer(descriptor: int) -> Any:
    """Read from a process that has not yet seen any student's code."""
    data = b""
    while not data.endswith(b"\n"):
        if not (more := os.read(descriptor, 4096)):
            raise RuntimeError("the sandbox's own process has ended")
        data += more
    return json.loads(data)[0]


def _expect_ready(error: str | None) -> None:
    if error:
        raise UsageError(
            f"The assignment's given package or a plugin's driver does not load: {error}. "
            "Mend it; both may import only the standard library."
        )
