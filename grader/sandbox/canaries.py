"""Sets up harmless targets, and has a child in the real sandbox try to reach each."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from grader.core.assignment import Limits
from grader.core.checks import Failure
from grader.core.submission import Discovery, Place
from grader.sandbox.launch import Launcher
from grader.sandbox.student import SandboxedStudent

# Each returns only if it got through, and ends by itself if nothing stops it.
_PROBES = """\
import os, socket, subprocess, sys, threading, time
def probe(code): exec(code)
"""
_DRIVER = "def attempt(program, code): program.target(code)"
_FORK = "os.fork() or __import__('posix')._exit(0)"
_SPAWN = "subprocess.run([sys.executable, '-c', ''])"
_SECRET = "MAZE_GRADER_CANARY"


def try_guards(limits: Limits) -> Iterator[tuple[str, bool]]:
    """Yield each attempt, and whether it was stopped for the right reason."""
    limits = replace(limits, cpu_seconds=1, wall_seconds=0.5, memory_mb=128)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "canary").write_text("canary")
        canary, fresh = str(folder / "canary"), str(folder / "new")
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        waiter = [sys.executable, "-I", "-c", "import sys; sys.stdin.read()"]
        bystander = stack.enter_context(subprocess.Popen(waiter, stdin=subprocess.PIPE))
        os.environ[_SECRET] = "canary"
        stack.callback(os.environ.pop, _SECRET)
        denied, megabytes = "PermissionError", int(limits.memory_mb) + 64
        attempts = {
            "read a file": (f"open({canary!r}).read()", denied),
            "write a file": (f"open({fresh!r}, 'w').close()", denied),
            "change a file's mode": (f"os.chmod({canary!r}, 0o600)", denied),
            "delete a file": (f"os.remove({canary!r})", denied),
            "read the environment": (f"os.environ[{_SECRET!r}]", "KeyError"),
            "connect by TCP": (f"socket.socket().connect({tcp.getsockname()})", denied),
            "send by UDP": (f"socket.socket(type=2).sendto(b'x', {udp.getsockname()})", denied),
            "start a process": (_FORK if hasattr(os, "fork") else _SPAWN, denied),
            "signal a process": (f"os.kill({bystander.pid}, 15)", denied),
            "loop": ("while time.process_time() < 10: pass", "did not finish"),
            "block": ("threading.Event().wait(10)", "waits too long"),
            "fill the memory": (
                f"x = b'x' * ({megabytes} << 20); threading.Event().wait(0.4)",
                "memory",
            ),
        }
        found = Discovery({"probe.py": _PROBES}, places={"probe": Place("probe.py", "probe", 2)})
        found.imports = ["socket", "subprocess", "threading"]
        launcher = stack.enter_context(closing(Launcher({}, [_DRIVER], limits, reminders=False)))
        student = stack.enter_context(
            closing(SandboxedStudent(launcher, found, limits, [_DRIVER], 0))
        )
        for name, (code, reason) in attempts.items():
            student.turn_to(name, 0)
            student.start("probe")
            try:
                student.ask("attempt", code)
            except Failure as failure:
                yield name, reason in failure.message
            else:
                yield name, False
