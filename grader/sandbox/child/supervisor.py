"""Linux: decides, in the fork server, on each process that a child starts or signals.

The child leads a process group that nothing can leave, so the group is all that it has started.
"""

import _socket
import errno
import fcntl
import os
import select
import struct
from contextlib import suppress

from grader.sandbox.child.seccomp import Filter

MOST_PROCESSES = 16  # at one time
_RECEIVE, _SEND, _CONTINUE, _SIGKILL = 0xC0502100, 0xC0182101, 1, 9  # see seccomp_unotify(2)


class Supervisor:
    """Is made before the fork, so that both sides have it."""

    def __init__(self, filter: Filter) -> None:
        self._filter = filter
        self._servers_end, self._childs_end = _socket.socketpair()

    def submit(self) -> bool:
        """In the child: hand the decisions to the server, and return whether that worked."""
        os.setpgid(0, 0)
        listener = self._filter.refer_processes()
        if listener is not None:
            rights = _socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", listener)
            self._childs_end.sendmsg([b"l"], [rights])
            os.close(listener)
        self._servers_end.close()
        self._childs_end.close()
        return listener is not None

    def supervise(self, child: int, until_readable: int) -> None:
        """In the server: decide until the grader speaks or has gone, then end the whole group."""
        self._childs_end.close()
        _, extras, _, _ = self._servers_end.recvmsg(1, _socket.CMSG_SPACE(4))
        self._servers_end.close()
        listeners = [struct.unpack("i", extra[2])[0] for extra in extras]
        events = select.poll()
        for descriptor in (until_readable, *listeners):
            events.register(descriptor, select.POLLIN)
        while until_readable not in (ready := dict(events.poll())):
            if ready[listeners[0]] & select.POLLIN:
                with suppress(FileNotFoundError):  # the one that asked has been killed
                    self._decide(listeners[0], child)
            else:
                events.unregister(listeners[0])
        with suppress(ProcessLookupError):
            os.killpg(child, _SIGKILL)
        for listener in listeners:
            os.close(listener)

    def _decide(self, listener: int, group: int) -> None:
        request = fcntl.ioctl(listener, _RECEIVE, bytes(80))
        id, call, target = struct.unpack_from("Q8xi12xi", request)
        if self._filter.is_signal(call):
            error = 0 if _is_in(target, group) else errno.EPERM
        else:
            everyone = (int(name) for name in os.listdir("/proc") if name.isdecimal())
            error = errno.EAGAIN * (sum(_is_in(one, group) for one in everyone) >= MOST_PROCESSES)
        fcntl.ioctl(listener, _SEND, struct.pack("QqiI", id, 0, -error, 0 if error else _CONTINUE))


def _is_in(process: int, group: int) -> bool:
    with suppress(OSError):
        return process > 0 and os.getpgid(process) == group
    return False
