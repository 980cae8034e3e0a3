"""Linux: a clean process that forks one confined child at a time.

It never holds a maze, a seed or a student's code, so a child cannot find them in its memory.
"""

import _socket
import ctypes
import gc
import os
import resource
import struct
from contextlib import suppress
from itertools import count
from typing import Any

from grader.sandbox.child import landlock, nobody, seccomp
from grader.sandbox.child.resident import Resident, silence
from grader.sandbox.child.supervisor import Supervisor, is_supervised
from grader.sandbox.child.wire import Wire

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS, _SIGKILL = 1, 36, 38, 9
_LARGEST_FILE = 16 << 20


def _mapped_bytes() -> int:
    with suppress(OSError), open("/proc/self/statm") as sizes:
        return int(sizes.read().split()[0]) * resource.getpagesize()
    return 0


class _Guards:
    def __init__(self, policy: dict[str, Any]) -> None:
        self.libc = ctypes.CDLL(None)
        self.limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: 0}
        if not policy["command"]:  # which may reserve far more than it uses, so is only watched
            libraries = _mapped_bytes() if policy["opens_libraries"] else 0
            self.limits[resource.RLIMIT_AS] = int(policy["memory_mb"] * 2**20) + libraries
        if policy["scratch"]:  # the watchdog sees to the total, but not to a file that is unlinked
            most_open = 64 + (len(policy["readable"]) if policy["command"] else 0)  # such as jars
            self.limits |= {resource.RLIMIT_FSIZE: _LARGEST_FILE, resource.RLIMIT_NOFILE: most_open}
        self.scratch, self.processes = bool(policy["scratch"]), policy["processes"]
        self.opens_files = policy["opens_files"]
        self.filter = seccomp.Filter(self.libc, starts_program=bool(policy["command"]))
        self.ruleset = None
        if policy["mode"] == "full":
            self.ruleset = landlock.build_ruleset(self.libc, policy)
        self.as_nobody = self.ruleset is None and self.opens_files and nobody.can_be_nobody(policy)
        self.server = os.getpid()

    def confine(self, resident: Resident, greeting: object) -> list[str]:
        """Confine this child, and return the names of the guards that took hold."""
        guards = ["rlimits", *(["nobody"] if self.as_nobody and nobody.become_nobody() else [])]
        self.libc.prctl(_PR_SET_PDEATHSIG, _SIGKILL, 0, 0, 0)
        if os.getppid() != self.server:
            os._exit(1)
        self.libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        if traced := self.processes and is_supervised():
            guards.append("supervisor")
        if self.ruleset is not None and landlock.restrict(self.libc, self.ruleset):
            guards.append("landlock")
            os.close(self.ruleset)
        else:
            resident.open_everything(greeting)
        for limit, most in self.limits.items():
            with suppress(ValueError):  # the limit is lower already
                resource.setrlimit(limit, (most, most))
        may_open = self.opens_files or "landlock" in guards
        if self.filter.install(may_open, self.scratch, self.processes, traced):
            guards.append("seccomp")
        return guards


def run(resident: Resident, policy: dict[str, Any], control: Wire) -> None:
    """Fork a child for each pair of pipes that arrives, until the grader goes away."""
    guards = _Guards(policy)
    if guards.ruleset is None:
        resident.open_everything(None)
    if guards.processes:  # so that one whose parent has ended is still counted, and is reaped
        guards.libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    control.reply(None)
    channel = _socket.socket(fileno=control.reading)
    for children in count():
        message, extras, _, _ = channel.recvmsg(1, _socket.CMSG_SPACE(8))
        if not message:
            return
        if children == 1:  # for a single submission this would not pay
            resident.warm_up()
            gc.freeze()  # or each child's collector would copy every page
        reading, writing = struct.unpack("ii", extras[0][2])
        for pipe in (reading, writing):
            os.set_inheritable(pipe, False)
        if not (child := os.fork()):
            try:
                channel.close()
                os.close(control.writing)
                silence()
                wire = Wire(reading, writing)
                held = guards.confine(resident, wire.receive())
                wire.reply(held)  # before any of the student's code is here
                resident.serve(wire, held)
            finally:
                os._exit(1)
        os.close(reading)
        os.close(writing)
        supervisor = Supervisor(guards.libc, child) if guards.processes else None
        control.reply(child)
        if supervisor:
            supervisor.supervise(until_readable=control.reading)
        # Reap only when asked: until then, the grader may safely signal that process id.
        if not channel.recv(1):
            return
        control.reply(
            supervisor.reap() if supervisor else os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        )
