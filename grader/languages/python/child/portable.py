"""Where nothing confines the child: stands in for the Linux sandbox, as far as Python can."""

import _thread
import os
import sys
from typing import Any

from grader.languages.python.child.program import Program
from grader.languages.python.child.surroundings import real_sleep

_REFUSED = (
    *("os.chmod", "os.exec", "os.fork", "os.kill", "os.link", "os.mkdir", "os.posix_spawn"),
    *("os.remove", "os.rename", "os.rmdir", "os.spawn", "os.startfile", "os.symlink"),
    *("os.truncate", "socket.__new__", "subprocess.Popen"),
)


def imitate_guards() -> None:
    """From now on, fail as the Linux sandbox would. This stops accidents; it is no guard."""
    library = tuple(os.path.join(os.path.abspath(folder), "") for folder in sys.path)

    def refuse(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            path = os.path.abspath(os.fsdecode(arguments[0]))
            refused = not path.startswith(library) or arguments[2] & (os.O_WRONLY | os.O_RDWR)
        else:
            refused = event.startswith(_REFUSED)
        if refused:
            raise PermissionError(13, "Permission denied")

    sys.addaudithook(refuse)


def report_position(program: Program) -> None:
    """Keep saying where the code is, for want of a signal. It ends once the grader has gone."""
    main_thread = _thread.get_ident()

    def keep_reporting() -> None:
        while True:
            real_sleep(0.05)
            program.wire.tell(at=program.frames(sys._current_frames()[main_thread]))

    _thread.start_new_thread(keep_reporting, ())
