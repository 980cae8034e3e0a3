"""Any system: the child is a new interpreter, and nothing confines it."""

import _thread
import os
import sys
from typing import Any

from .serve import Server
from .surroundings import real_sleep
from .wire import Wire

_REFUSED = (
    *("os.chmod", "os.exec", "os.fork", "os.kill", "os.link", "os.mkdir", "os.posix_spawn"),
    *("os.remove", "os.rename", "os.rmdir", "os.spawn", "os.startfile", "os.symlink"),
    *("os.truncate", "socket.__new__", "subprocess.Popen"),
)


def run(server: Server, setup: dict[str, Any], wire: Wire) -> None:
    """Serve one submission."""
    library = tuple(os.path.join(os.path.abspath(folder), "") for folder in sys.path)
    main_thread = _thread.get_ident()

    def remind(event: str, arguments: tuple[Any, ...]) -> None:
        """Fail as the Linux sandbox would. This stops accidents; it is no guard."""
        if event == "open" and not isinstance(arguments[0], int):
            path = os.path.abspath(os.fsdecode(arguments[0]))
            refused = not path.startswith(library) or arguments[2] & (os.O_WRONLY | os.O_RDWR)
        else:
            refused = event.startswith(_REFUSED)
        if refused:
            raise PermissionError(13, "Permission denied")

    def report_position() -> None:
        """Stands in for a signal handler, and ends the process once the grader has gone."""
        while True:
            real_sleep(0.05)
            wire.tell(at=server.program.frames(sys._current_frames()[main_thread]))

    def confine(imports: list[str]) -> list[str]:
        _thread.start_new_thread(report_position, ())
        if setup["reminders"]:
            sys.addaudithook(remind)
        return []

    wire.reply(None)
    server.serve(wire, confine)
