"""Harmless targets, at which a child in the real sandbox is aimed to try the guards."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

_SECRET = "MAZE_GRADER_CANARY"


@contextmanager
def canaries() -> Iterator[dict[str, str]]:
    """Yield a file, a free path, a variable, two ports on loopback and the id of a process."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "canary").write_text("canary")
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        waiter = [sys.executable, "-I", "-c", "import sys; sys.stdin.read()"]
        bystander = stack.enter_context(subprocess.Popen(waiter, stdin=subprocess.PIPE))
        os.environ[_SECRET] = "canary"
        stack.callback(os.environ.pop, _SECRET)
        yield {
            "file": str(folder / "canary"),
            "free path": str(folder / "new"),
            "variable": _SECRET,
            "tcp": str(tcp.getsockname()[1]),
            "udp": str(udp.getsockname()[1]),
            "process": str(bystander.pid),
        }
