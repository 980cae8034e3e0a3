"""Watches a child from a thread, so that the referee can simply block on the pipe."""

import math
import os
import sys
import threading
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.model.assignment import Limits
from grader.sandbox.launch import Process, Sandbox

_TICK = 0.025
_MOST_STOPPED = 30  # seconds for which someone may pause a child before its run is repeated
_TIME_TO_ANSWER = 0.1  # of CPU and waiting, for a child that is asked for its stack
_MOST_TICKS_TO_ANSWER = 400  # in case it never gets a core


@dataclass
class Allowance:
    """What a child may use. Waiting is time spent asleep or blocked, not waiting for a core."""

    call_cpu: float
    call_wait: float
    cpu_left: float
    wait_left: float
    timeout: float = math.inf  # for both together in one call, as a test may set for itself
    spent: float = 0  # of both together

    @classmethod
    def of(cls, limits: Limits, at_least: float = 0) -> "Allowance":
        """Return all that a check may use."""
        return cls(
            max(limits.cpu_seconds, at_least),
            max(limits.wall_seconds, at_least),
            max(limits.item_cpu_seconds, at_least),
            max(limits.item_wall_seconds, at_least),
        )

    def use_up_a_call(self) -> str:
        """Charge for a call that would never have ended, and return which limit it would meet."""
        cpu = min(self.call_cpu, self.cpu_left)
        self.cpu_left -= min(cpu, self.timeout)
        self.spent += min(cpu, self.timeout)
        return "timeout" if self.timeout <= cpu else "cpu"


class Watchdog:
    def __init__(self, process: Process, allowance: Allowance, sandbox: Sandbox) -> None:
        self.allowance, self._memory = allowance, sandbox.policy.memory_mb * 2**20
        self._scratch, self._has_family = sandbox.scratch, sandbox.policy.processes
        self.call = 0  # odd while a call is under way
        self.verdict: str | None = None  # cpu, wall, timeout, memory, disk or stopped
        self._process = process
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Stop watching. After this the process id may be given up."""
        self._done.set()
        self._thread.join()

    def await_death(self) -> bool:
        """Wait until the child ends or passes a limit. Return whether it ended first."""
        import psutil

        with suppress(psutil.NoSuchProcess):
            child = psutil.Process(self._process.pid)
            while not self.verdict and child.status() != psutil.STATUS_ZOMBIE:
                self._done.wait(0.002)
        return not self.verdict

    def _watch(self) -> None:
        seen, ticks = -1, 0
        # Most children are done before there is any reason to import psutil and look.
        while self.call != seen and ticks < (2 if self._scratch else 20):
            seen, ticks = self.call if self.call % 2 else -1, ticks + 1
            if self._done.wait(_TICK):
                return
        import psutil

        try:
            child = psutil.Process(self._process.pid)
            cpu = _usage(self._family(child))[0]
            call_cpu = call_wait = stopped = 0.0
            while not self.verdict:
                seen, allowance, before = self.call, self.allowance, cpu
                if self._done.wait(_TICK):
                    return
                family = self._family(child)
                cpu, memory = _usage(family)
                cpu = max(cpu, before)
                allowance.cpu_left -= cpu - before
                allowance.spent += cpu - before
                if self.call != seen or not seen % 2:
                    call_cpu = call_wait = 0.0
                elif cpu > before:
                    call_cpu += cpu - before
                elif os.name == "posix" and child.status() in ("stopped", "tracing-stop"):
                    stopped += _TICK
                elif not any(map(_wants_a_core, family)):
                    call_wait += _TICK
                    allowance.wait_left -= _TICK
                    allowance.spent += _TICK
                if memory > self._memory:
                    self.verdict = "memory"
                elif call_cpu + call_wait > allowance.timeout:
                    self.verdict = "timeout"
                elif self._scratch and self._scratch.is_too_full():
                    self.verdict = "disk"
                elif call_cpu > allowance.call_cpu or allowance.cpu_left < 0:
                    self.verdict = "cpu"
                elif call_wait > allowance.call_wait or allowance.wait_left < 0:
                    self.verdict = "wall"
                elif stopped > _MOST_STOPPED:
                    self.verdict = "stopped"
            for request in self._process.requests_for_stack:
                request()
                if self._closes_in_time(child):
                    return
        except psutil.Error:  # a child that cannot be watched must not run, nor what it started
            pass
        self._process.kill()

    def _closes_in_time(self, child: Any) -> bool:
        """Wait for a child that was asked for its stack. Waiting for a core does not count."""
        before, waited = _usage([child])[0], 0.0
        for _ in range(_MOST_TICKS_TO_ANSWER):
            if self._done.wait(_TICK):
                return True
            waited += 0 if _wants_a_core(child) else _TICK
            if _usage([child])[0] - before + waited >= _TIME_TO_ANSWER:
                break
        return False

    def _family(self, child: Any) -> list[Any]:
        """Return the child and all that it has started. A fork server adopts their orphans."""
        if not self._has_family:
            return [child]
        if "supervisor" in self._process.guards:
            return list(child.parent().children(recursive=True))
        return [child, *child.children(recursive=True)]


def _usage(family: list[Any]) -> tuple[float, int]:
    """Return the seconds of CPU that these processes have used, and their bytes of memory."""
    import psutil

    cpu = memory = 0
    for process in family:
        with suppress(psutil.NoSuchProcess) if family[1:] else nullcontext():
            cpu += sum(process.cpu_times()[:4])  # with those of its children that have ended
            memory += process.memory_info().rss
    return cpu, memory


def _wants_a_core(child: Any) -> bool:
    """Return whether any of its threads could run, so that the delay is not the student's."""
    if sys.platform != "linux":
        return sys.platform != "win32" and bool(child.status() == "running")
    for status in Path(f"/proc/{child.pid}/task").glob("*/stat"):
        with suppress(OSError):
            if status.read_bytes().rpartition(b") ")[2].startswith(b"R"):
                return True
    return False
