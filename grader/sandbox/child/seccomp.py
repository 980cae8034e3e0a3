"""A seccomp filter that refuses every system call but those that plain computing needs."""

import ctypes
import errno
import os
import struct
import sys

# Each call's number on x86-64 and on ARM64, which lacks some old ones.
_FREE = {
    "read": (0, 63),
    "write": (1, 64),
    "futex": (202, 98),
    "mmap": (9, 222),
    "munmap": (11, 215),
    "mremap": (25, 216),
    "mprotect": (10, 226),
    "madvise": (28, 233),
    "brk": (12, 214),
    "readv": (19, 65),
    "writev": (20, 66),
    "pread64": (17, 67),
    "lseek": (8, 62),
    "close": (3, 57),
    "dup": (32, 23),
    "dup2": (33, None),
    "dup3": (292, 24),
    "fstat": (5, 80),
    "newfstatat": (262, 79),
    "stat": (4, None),
    "lstat": (6, None),
    "statx": (332, 291),
    "getdents64": (217, 61),
    "getcwd": (79, 17),
    "rt_sigaction": (13, 134),
    "rt_sigprocmask": (14, 135),
    "rt_sigreturn": (15, 139),
    "sigaltstack": (131, 132),
    "restart_syscall": (219, 128),
    "setitimer": (38, 103),
    "alarm": (37, None),
    "pause": (34, None),
    "clock_gettime": (228, 113),
    "clock_getres": (229, 114),
    "gettimeofday": (96, 169),
    "time": (201, None),
    "times": (100, 153),
    "getrusage": (98, 165),
    "nanosleep": (35, 101),
    "clock_nanosleep": (230, 115),
    "select": (23, None),
    "pselect6": (270, 72),
    "poll": (7, None),
    "ppoll": (271, 73),
    "sched_yield": (24, 124),
    "sched_getaffinity": (204, 123),
    "set_robust_list": (273, 99),
    "rseq": (334, 293),
    "getrandom": (318, 278),
    "getpid": (39, 172),
    "gettid": (186, 178),
    "getuid": (102, 174),
    "geteuid": (107, 175),
    "getgid": (104, 176),
    "getegid": (108, 177),
    "uname": (63, 160),
    "exit": (60, 93),
    "exit_group": (231, 94),
}
# What a program needs in order to start. Landlock decides which file may be run.
_STARTING = {
    "execve": (59, 221),
    "arch_prctl": (158, None),
    "set_tid_address": (218, 96),
    "access": (21, None),
    "faccessat": (269, 48),
    "readlink": (89, None),
    "readlinkat": (267, 78),
    "sysinfo": (99, 179),
    "getcpu": (309, 168),
    "socketpair": (53, 199),  # JDK 17 makes one to read any file. Its ends reach only each other
}
# What work in a scratch folder needs. Landlock decides where.
_WRITING = {
    "mkdir": (83, None),
    "mkdirat": (258, 34),
    "rmdir": (84, None),
    "unlink": (87, None),
    "unlinkat": (263, 35),
    "rename": (82, None),
    "renameat": (264, 38),
    "renameat2": (316, 276),
    "chdir": (80, 49),
    "fchdir": (81, 50),
    "ftruncate": (77, 46),
    "fsync": (74, 82),
    "pwrite64": (18, 68),
    "access": (21, None),
    "faccessat": (269, 48),
    "readlink": (89, None),
    "readlinkat": (267, 78),
}
_CONDITIONAL = {
    "openat": (257, 56),
    "open": (2, None),
    "fcntl": (72, 25),
    "clone": (56, 220),
    "clone3": (435, 435),
    "kill": (62, 129),
    "tgkill": (234, 131),
    "prlimit64": (302, 261),
}
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}  # column, AUDIT_ARCH

_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _ERRNO, _KILL = 0x7FFF0000, 0x00050000, 0x80000000
_PR_SET_SECCOMP, _MODE_FILTER = 22, 2
_CLONE_THREAD = 0x10000
_OUTSIDE_SIGNALS = 1, 2, 3, 9, 15, 19, 20  # HUP, INT, QUIT, KILL, TERM, STOP and TSTP


def _op(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, value)


_YES, _NO = _op(_RETURN, _ALLOW), _op(_RETURN, _ERRNO | errno.EACCES)


def _argument(index: int, high_half: bool = False) -> bytes:
    return _op(_LOAD, 16 + 8 * index + 4 * high_half)


def _when(test: int, value: int, verdict: bytes) -> bytes:
    return _op(test, value, 0, len(verdict) // 8) + verdict


def _unless(test: int, value: int, verdict: bytes) -> bytes:
    return _op(test, value, len(verdict) // 8, 0) + verdict


def _conditions(may_open: bool, may_write: bool) -> dict[str, bytes]:
    writing = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
    opening = _when(_IF_ANY_BIT, writing, _NO) + (_YES if may_open else _NO)
    if may_write:  # early Landlock does not see a file emptied by opening it only to read
        opening = (
            _when(_IF_ANY_BIT, os.O_WRONLY | os.O_RDWR, _YES)
            + _when(_IF_ANY_BIT, os.O_TRUNC, _NO)
            + _YES
        )
    # None of these even to itself: so a child that gets one is blameless, and is run again.
    own_signal = _argument(0) + _unless(_IF_EQUAL, os.getpid(), _NO)
    not_kill = b"".join(_when(_IF_EQUAL, number, _NO) for number in _OUTSIDE_SIGNALS) + _YES
    null = _unless(_IF_EQUAL, 0, _NO)
    # Duplicating and flags only: F_SETOWN would have the kernel signal another process.
    commands = b"".join(_when(_IF_EQUAL, command, _YES) for command in (0, 1, 2, 3, 1030))
    return {
        "openat": _argument(2) + opening,
        "open": _argument(1) + opening,
        "fcntl": _argument(1) + commands + _NO,
        "clone": _argument(0) + _when(_IF_ANY_BIT, _CLONE_THREAD, _YES) + _NO,
        "clone3": _op(_RETURN, _ERRNO | errno.ENOSYS),  # so that libc falls back on clone
        "kill": own_signal + _argument(1) + not_kill,
        "tgkill": own_signal + _argument(2) + not_kill,
        "prlimit64": _argument(2) + null + _argument(2, high_half=True) + null + _YES,
    }


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("code", ctypes.c_char_p))


class Filter:
    """Built once in the fork server, and installed in each child."""

    def __init__(self, libc: ctypes.CDLL, starts_program: bool) -> None:
        self.libc = libc
        self.machine = _MACHINES.get(os.uname().machine) if sys.maxsize > 2**32 else None
        if self.machine:
            column, architecture = self.machine
            self.head = _op(_LOAD, 4) + _unless(_IF_EQUAL, architecture, _op(_RETURN, _KILL))
            self.head += _op(_LOAD, 0)
            calls = _FREE | _STARTING if starts_program else _FREE
            free = [row[column] for row in calls.values() if row[column] is not None]
            for index, number in enumerate(free):
                assert number is not None
                last = index == len(free) - 1
                self.head += _op(_IF_EQUAL, number, len(free) - 1 - index, int(last))
            self.head += _YES

    def install(self, may_open: bool, may_write: bool) -> bool:
        """Confine this process for good, and return whether that worked."""
        if not self.machine:
            return False
        code = self.head
        conditions = _conditions(may_open, may_write) | dict.fromkeys(
            _WRITING if may_write else (), _YES
        )
        numbers = _CONDITIONAL | _WRITING
        for name, condition in conditions.items():
            if (number := numbers[name][self.machine[0]]) is not None:
                code += _when(_IF_EQUAL, number, condition)
        code += _NO
        program = _Program(len(code) // 8, code)
        return not self.libc.prctl(_PR_SET_SECCOMP, _MODE_FILTER, ctypes.byref(program), 0, 0)
