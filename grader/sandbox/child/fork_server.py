"""Linux: a clean process that forks one confined child at a time.

It never holds a maze, a seed or a student's code, so a child cannot find them in its memory.
"""

import _socket
import ctypes
import gc
import os
import resource
import struct
import sys
from contextlib import suppress
from importlib import import_module
from itertools import count
from typing import Any

from . import landlock, seccomp
from .serve import Server, silence
from .wire import Wire

_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS, _SIGKILL = 1, 38, 9
# Loaded once here, not in every child.
_COMMON = "__future__ collections copy dataclasses functools heapq itertools math typing"
# Standard modules import these only when first used, which is too late if nothing can be opened.
_LATE = "_strptime encodings.ascii encodings.cp1252 encodings.latin_1 encodings.utf_16 "
_LATE += "encodings.utf_8_sig encodings.unicode_escape linecache traceback unicodedata warnings"
_ACT_ON_IMPORT = {"antigravity", "idlelib", "test", "this", "turtledemo"}


class _Guards:
    def __init__(self, setup: dict[str, Any]) -> None:
        self.libc = ctypes.CDLL(None)
        self.memory = int(setup["memory_mb"] * 2**20)
        self.filter = seccomp.Filter(self.libc)
        self.ruleset = landlock.build_ruleset(self.libc) if setup["landlock"] else None
        self.server = os.getpid()

    def confine(self, imports: list[str]) -> list[str]:
        """Confine this child, and return the names of the guards that took hold."""
        self.libc.prctl(_PR_SET_PDEATHSIG, _SIGKILL, 0, 0, 0)
        if os.getppid() != self.server:
            os._exit(1)
        self.libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        guards = ["rlimits"]
        if self.ruleset is not None and landlock.restrict(self.libc, self.ruleset):
            guards.append("landlock")
            os.close(self.ruleset)
        else:
            _preload(imports)
        for limit, most in (
            (resource.RLIMIT_AS, self.memory),
            (resource.RLIMIT_CORE, 0),
            (resource.RLIMIT_FSIZE, 0),
        ):
            with suppress(ValueError):  # the limit is lower already
                resource.setrlimit(limit, (most, most))
        if self.filter.install(may_open="landlock" in guards):
            guards.append("seccomp")
        return guards


def _preload(names: list[str]) -> None:
    for name in names:
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names and top not in _ACT_ON_IMPORT and ".__" not in name:
            with suppress(Exception):
                import_module(name)


def run(server: Server, setup: dict[str, Any], control: Wire) -> None:
    """Fork a child for each pair of pipes that arrives, until the grader goes away."""
    guards = _Guards(setup)
    if guards.ruleset is None:
        _preload(f"{_COMMON} {_LATE}".split())
    control.reply(None)
    channel = _socket.socket(fileno=control.reading)
    for children in count():
        message, extras, _, _ = channel.recvmsg(1, _socket.CMSG_SPACE(8))
        if not message:
            return
        if children == 1:  # for a single submission this would not pay
            _preload(_COMMON.split())
            gc.freeze()  # or each child's collector would copy every page
        reading, writing = struct.unpack("ii", extras[0][2])
        if not (child := os.fork()):
            try:
                channel.close()
                os.close(control.writing)
                silence()
                server.serve(Wire(reading, writing), guards.confine)
            finally:
                os._exit(1)
        os.close(reading)
        os.close(writing)
        control.reply(child)
        # Reap only when asked: until then, the grader may safely signal that process id.
        if not channel.recv(1):
            return
        control.reply(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
