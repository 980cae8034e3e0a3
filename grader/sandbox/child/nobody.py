"""Linux without Landlock: root can still keep a child from its files, by making it another user."""

import os
import stat
from contextlib import suppress
from typing import Any

_NOBODY = 65534


def can_be_nobody(policy: dict[str, Any]) -> bool:
    """Return whether that user could use all that the policy allows. It is given the scratch."""
    scratch = policy["scratch"]
    needed = [*policy["readable"], *policy["runnable"], *policy["command"][:1]]
    needed += [os.path.dirname(scratch)] if scratch else []
    if os.geteuid() or not all(map(_is_open_to_all, filter(os.path.exists, needed))):
        return False
    with suppress(OSError):
        if scratch:
            os.chown(scratch, _NOBODY, _NOBODY)
        return True
    return False


def become_nobody() -> bool:
    """Give up root for good, and return whether that worked."""
    with suppress(OSError):
        os.setgroups([])
        os.setgid(_NOBODY)
        os.setuid(_NOBODY)
    return os.geteuid() == _NOBODY


def _is_open_to_all(path: str) -> bool:
    path = os.path.realpath(path)
    allowed = os.stat(path).st_mode & stat.S_IROTH
    while allowed and path != "/":
        path = os.path.dirname(path)
        allowed = os.stat(path).st_mode & stat.S_IXOTH
    return bool(allowed)
