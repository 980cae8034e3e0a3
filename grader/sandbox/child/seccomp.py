"""A seccomp filter that refuses every system call but those that plain computing needs."""

import ctypes
import errno
import os
import struct
import sys
from collections.abc import Iterable

from grader.sandbox.child.system_calls import (
    FREE,
    IN_SCRATCH,
    MACHINES,
    NUMBERS,
    STARTING,
    WITH_PROCESSES,
)

_LOAD, _AND, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x54, 0x15, 0x45, 0x06
_ALLOW, _ERRNO, _KILL, _TRACE = 0x7FFF0000, 0x00050000, 0x80000000, 0x7FF00000
_PR_SET_SECCOMP, _MODE_FILTER = 22, 2
_CLONE_THREAD, _CLONE_PARENT, _CLONE_UNTRACED = 0x10000, 0x8000, 0x800000
_CLONE_NAMESPACES = 0x7E020000
_ACCESS_MODE, _AF_UNIX, _SOCK_STREAM, _SOCKET_TYPE = 3, 1, 1, 15
_FLAGS, _LOCKS = (0, 1, 2, 3, 1030), (4, 5, 6, 7)  # of fcntl; not F_SETOWN, which sends signals
_PLAIN_IOCTLS = 0x541B, 0x5421, 0x5450, 0x5451  # FIONREAD, FIONBIO, FIONCLEX and FIOCLEX
_OUTSIDE_SIGNALS = 1, 2, 3, 9, 15, 19, 20  # HUP, INT, QUIT, KILL, TERM, STOP and TSTP


def _op(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, value)


_YES, _NO = _op(_RETURN, _ALLOW), _op(_RETURN, _ERRNO | errno.EACCES)


def _argument(index: int, high_half: bool = False) -> bytes:
    return _op(_LOAD, 16 + 8 * index + (4 if high_half else 0))


def _when(test: int, value: int, verdict: bytes) -> bytes:
    return _op(test, value, 0, len(verdict) // 8) + verdict


def _unless(test: int, value: int, verdict: bytes) -> bytes:
    return _op(test, value, len(verdict) // 8, 0) + verdict


def _one_of(values: Iterable[int], verdict: bytes) -> bytes:
    return b"".join(_when(_IF_EQUAL, value, verdict) for value in values)


def _error(number: int) -> bytes:
    return _op(_RETURN, _ERRNO | number)


def _opening(may_open: bool, scratch: bool) -> bytes:
    """Return the test of the flags with which a file is opened."""
    if not scratch:
        writing = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
        return _when(_IF_ANY_BIT, writing, _NO) + (_YES if may_open else _NO)
    # Before its ABI 3, Landlock sees O_TRUNC only by the right to write. That is not asked for in
    # the access modes 0, which reads, and 3, which neither reads nor writes.
    unseen = os.O_TRUNC, _ACCESS_MODE, _ACCESS_MODE | os.O_TRUNC
    return _op(_AND, _ACCESS_MODE | os.O_TRUNC) + _one_of(unseen, _NO) + _YES


def _conditions(may_open: bool, scratch: bool, processes: bool, traced: bool) -> dict[str, bytes]:
    to_others = _op(_RETURN, _TRACE) if traced else _YES if processes else _NO

    def signalling(argument: int) -> bytes:
        # None of these even to itself: so a child that gets one is blameless, and is run again.
        other = _argument(0) + _unless(_IF_EQUAL, os.getpid(), to_others)
        return other + _argument(argument) + _one_of(_OUTSIDE_SIGNALS, _NO) + _YES

    null = _unless(_IF_EQUAL, 0, _NO)
    escaping = _when(_IF_ANY_BIT, _CLONE_PARENT | _CLONE_UNTRACED | _CLONE_NAMESPACES, _NO)
    cloning = escaping + _when(_IF_ANY_BIT, _CLONE_THREAD, _YES) + (_YES if processes else _NO)
    conditions = {
        "openat": _argument(2) + _opening(may_open, scratch),
        "open": _argument(1) + _opening(may_open, scratch),
        "fcntl": _argument(1) + _one_of(_FLAGS + _LOCKS if scratch else _FLAGS, _YES) + _NO,
        "clone": _argument(0) + cloning,
        "clone3": _error(errno.ENOSYS),  # so that libc falls back on clone
        "kill": signalling(1),
        "tgkill": signalling(2),
        "prlimit64": _argument(2) + null + _argument(2, high_half=True) + null + _YES,
    }
    if not scratch:
        return conditions
    local = _argument(0) + _unless(_IF_EQUAL, _AF_UNIX, _NO)
    stream = _argument(1) + _op(_AND, _SOCKET_TYPE) + _unless(_IF_EQUAL, _SOCK_STREAM, _NO)
    return {
        **dict.fromkeys(IN_SCRATCH | WITH_PROCESSES if processes else IN_SCRATCH, _YES),
        **conditions,
        "socketpair": local + stream + _YES,  # a datagram could be sent to any address
        "ioctl": _argument(1) + _one_of(_PLAIN_IOCTLS, _YES) + _error(errno.ENOTTY),
        # With these errors, `shutil` does without.
        "listxattr": _error(errno.ENOTSUP),
        "llistxattr": _error(errno.ENOTSUP),
        "copy_file_range": _error(errno.ENOSYS),
    }


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("code", ctypes.c_char_p))


class Filter:
    """Built once in the fork server, and installed in each child."""

    def __init__(self, libc: ctypes.CDLL, starts_program: bool) -> None:
        self.libc = libc
        self.machine = MACHINES.get(os.uname().machine) if sys.maxsize > 2**32 else None
        if self.machine:
            column, architecture = self.machine
            self.head = _op(_LOAD, 4) + _unless(_IF_EQUAL, architecture, _op(_RETURN, _KILL))
            self.head += _op(_LOAD, 0)
            calls = FREE | STARTING if starts_program else FREE
            free = [row[column] for row in calls.values() if row[column] is not None]
            for index, number in enumerate(free):
                assert number is not None
                last = index == len(free) - 1
                self.head += _op(_IF_EQUAL, number, len(free) - 1 - index, int(last))
            self.head += _YES

    def install(self, may_open: bool, scratch: bool, processes: bool, traced: bool) -> bool:
        """Confine this process for good, and return whether that worked."""
        if not self.machine:
            return False
        code = self.head + self._branches(_conditions(may_open, scratch, processes, traced)) + _NO
        program = _Program(len(code) // 8, code)
        return not self.libc.prctl(_PR_SET_SECCOMP, _MODE_FILTER, ctypes.byref(program), 0, 0)

    def _branches(self, conditions: dict[str, bytes]) -> bytes:
        assert self.machine
        numbered = (
            (NUMBERS[name][self.machine[0]], condition) for name, condition in conditions.items()
        )
        return b"".join(_when(_IF_EQUAL, at, test) for at, test in numbered if at is not None)
