"""What the fork server runs in each child."""

import os
from typing import Any

from grader.sandbox.child.wire import Wire


class Refusal(Exception):
    """A resident cannot be loaded. The arguments: whether the user is at fault, and why."""


class Resident:
    """Is loaded once, before any fork, so it must hold nothing that a student may not see."""

    def warm_up(self) -> None:
        """Load whatever saves time when there are many children."""

    def open_everything(self, greeting: Any) -> None:
        """Load all that will be needed, since no file can be opened after this."""

    def serve(self, wire: Wire, guards: list[str]) -> None:
        """Answer requests until the process is killed."""
        raise NotImplementedError


class Command(Resident):
    """Becomes another program, which keeps the guards."""

    def __init__(self, command: list[str], folder: str | None) -> None:
        self.command, self.folder = command, folder

    def serve(self, wire: Wire, guards: list[str]) -> None:
        for pipe, stream in ((wire.reading, 0), (wire.writing, 1)):
            os.dup2(pipe, stream)
            os.close(pipe)
        if self.folder:
            os.makedirs(self.folder, exist_ok=True)
            os.chdir(self.folder)
        os.execv(self.command[0], self.command)


def silence() -> None:
    """Point the standard streams at the null device."""
    null = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(null, stream)
    os.close(null)
