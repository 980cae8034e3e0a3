"""Stands in for the Linux sandbox where that is lacking, as far as Python can."""

import os
import sys
from typing import Any

_ON_FILES = ("os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate")
_REFUSED = (
    *("os.chmod", "os.link", "os.startfile", "os.symlink"),
    *("socket.connect", "socket.bind", "socket.sendto", "socket.gethost", "socket.getaddr"),
)
_ON_PROCESSES = "os.exec", "os.fork", "os.kill", "os.posix_spawn", "os.spawn", "subprocess.Popen"


def imitate_guards(policy: dict[str, Any]) -> None:
    """From now on, fail as the Linux sandbox would. This stops accidents; it is no guard."""
    folders = [*policy["readable"], *sys.path]
    own = [policy["scratch"], os.devnull] if policy["scratch"] else []
    events = _REFUSED if policy["processes"] else _REFUSED + _ON_PROCESSES

    def within(path: Any, tops: list[str]) -> bool:
        full = os.path.join(os.path.abspath(os.fsdecode(path)), "")
        return any(full.startswith(os.path.join(os.path.abspath(top), "")) for top in tops)

    def refuse(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" or event in _ON_FILES:
            if isinstance(arguments[0], int) or within(arguments[0], own):
                return
            reads = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
            refused = not (reads and within(arguments[0], folders))
        elif event in ("os.listdir", "os.scandir"):
            path = "." if arguments[0] is None else arguments[0]
            refused = not (isinstance(path, int) or within(path, [*folders, *own]))
        else:  # on Windows, asyncio's pair of sockets is made by connecting one to the other
            refused = event.startswith(events) and not (
                own and sys._getframe(1).f_code.co_name.endswith("socketpair")
            )
        if refused:
            raise PermissionError(13, "Permission denied")

    sys.addaudithook(refuse)
    if not policy["processes"]:
        vars(os).update(system=lambda command: 127 << 8)  # as when no shell can be started
