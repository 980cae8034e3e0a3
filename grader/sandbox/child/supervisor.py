"""Linux: the fork server traces a child that may start processes, to limit and to end them all.

The child leads a process group that nothing can leave, so the group is all that it has started.
Seccomp's own notifications would not do: a signal interrupts them, and then a shell cannot fork.
"""

import ctypes
import os
import select
import signal
import struct
from contextlib import suppress

MOST_PROCESSES = 16  # at one time
# As in ptrace(2)
_CONT, _SEIZE, _GET_SYSCALL_INFO = 7, 0x4206, 0x420E
_FORK, _VFORK, _CLONE, _SECCOMP = 1, 2, 3, 7
_OPTIONS = 1 << _FORK | 1 << _VFORK | 1 << _CLONE | 1 << _SECCOMP | 1 << 20  # the last is EXITKILL
_THREADS_TOO = 0x40000000


def is_supervised() -> bool:
    """In a child: return whether its server has taken hold of it."""
    with suppress(OSError), open("/proc/self/status") as status:
        return f"TracerPid:\t{os.getppid()}\n" in status.read()
    return False


class Supervisor:
    def __init__(self, libc: ctypes.CDLL, child: int) -> None:
        """Take hold of a child that has not yet been sent anything."""
        self._libc, self._child = libc, child
        self._has_offended = False
        self._statuses: dict[int, int] = {}
        os.setpgid(child, child)
        self._ptrace(_SEIZE, child, 0, _OPTIONS)

    def supervise(self, until_readable: int) -> None:
        """Decide on each new process and each signal, until the grader speaks or has gone."""
        woken, waking = os.pipe2(os.O_NONBLOCK)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(waking, warn_on_full_buffer=False)
        while self._answer_all() and woken in select.select([woken, until_readable], [], [])[0]:
            os.read(woken, 4096)
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.close(woken)
        os.close(waking)
        self._end_all()

    def reap(self) -> int:
        """Return the child's exit status, which is SIGSYS if it was ended for what it did."""
        statuses = self._statuses
        with suppress(ChildProcessError):
            while True:
                process, statuses[process] = os.waitpid(-1, _THREADS_TOO)
        return (
            -signal.SIGSYS
            if self._has_offended
            else os.waitstatus_to_exitcode(statuses[self._child])
        )

    def _answer_all(self) -> bool:
        """Let each stopped process go on. Return False once the child has ended, unreaped."""
        flags = os.WEXITED | os.WSTOPPED | os.WNOHANG | os.WNOWAIT | _THREADS_TOO
        while news := os.waitid(os.P_ALL, 0, flags):
            if news.si_pid == self._child and news.si_code != os.CLD_TRAPPED:
                return False
            process, status = os.waitpid(news.si_pid, _THREADS_TOO)
            if process == self._child and not os.WIFSTOPPED(status):  # it was killed just now
                self._statuses[process] = status
                return False
            event = status >> 16
            if not self._allows(process, event):
                self._has_offended = True
                self._end_all()
            elif os.WIFSTOPPED(status):
                self._ptrace(_CONT, process, 0, 0 if event else os.WSTOPSIG(status))
        return True

    def _allows(self, process: int, event: int) -> bool:
        if event in (_FORK, _VFORK, _CLONE):
            everyone = (int(name) for name in os.listdir("/proc") if name.isdecimal())
            return sum(_group_of(one) == self._child for one in everyone) <= MOST_PROCESSES
        call = ctypes.create_string_buffer(88)
        if (
            event == _SECCOMP
            and self._ptrace(_GET_SYSCALL_INFO, process, 88, ctypes.addressof(call)) > 0
        ):
            (target,) = struct.unpack_from("32xi", call)  # of `kill`, which the filter sends here
            return target > 0 and _group_of(target) in (self._child, None)
        return True

    def _end_all(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._child, signal.SIGKILL)

    def _ptrace(self, *arguments: int) -> int:
        return int(self._libc.ptrace(*map(ctypes.c_long, arguments)))


def _group_of(process: int) -> int | None:
    with suppress(ProcessLookupError):
        return os.getpgid(process)
    return None
