"""Where nothing confines the child: stands in for the Linux sandbox, as far as Python can."""

import _thread
import os
import sys
from typing import Any

from grader.languages.python.child.program import Program
from grader.languages.python.child.surroundings import real_sleep

_ON_FILES = ("os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate")
_REFUSED = (
    *("os.chmod", "os.exec", "os.fork", "os.kill", "os.link", "os.posix_spawn", "os.spawn"),
    *("os.startfile", "os.symlink", "socket.__new__", "subprocess.Popen"),
)


def imitate_guards(readable: list[str], scratch: str | None) -> None:
    """From now on, fail as the Linux sandbox would. This stops accidents; it is no guard."""
    folders = [*readable, *sys.path]

    def within(path: Any, tops: list[str]) -> bool:
        full = os.path.join(os.path.abspath(os.fsdecode(path)), "")
        return any(full.startswith(os.path.join(os.path.abspath(top), "")) for top in tops)

    def refuse(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" or event in _ON_FILES:
            if isinstance(arguments[0], int) or (scratch and within(arguments[0], [scratch])):
                return
            reads = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
            refused = not (reads and within(arguments[0], folders))
        elif event in ("os.listdir", "os.scandir"):
            path = "." if arguments[0] is None else arguments[0]
            refused = not (
                isinstance(path, int) or within(path, [*folders, *filter(None, [scratch])])
            )
        else:
            refused = event.startswith(_REFUSED)
        if refused:
            raise PermissionError(13, "Permission denied")

    sys.addaudithook(refuse)
    vars(os).update(system=lambda command: 127 << 8)  # as when no shell can be started


def report_position(program: Program) -> None:
    """Keep saying where the code is, for want of a signal. It ends once the grader has gone."""
    main_thread = _thread.get_ident()

    def keep_reporting() -> None:
        while True:
            real_sleep(0.05)
            program.wire.tell(at=program.frames(sys._current_frames()[main_thread]))

    _thread.start_new_thread(keep_reporting, ())
