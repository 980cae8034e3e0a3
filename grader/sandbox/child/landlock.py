"""Landlock rules that let a process read the standard library and nothing else."""

import ctypes
import os
import struct
import sys

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on x86-64 and ARM64
_READ_FILE, _READ_DIR = 4, 8
_RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}  # later versions have 16


def build_ruleset(libc: ctypes.CDLL) -> int | None:
    """Return the descriptor of a ruleset, or None if the kernel has no Landlock."""
    version = libc.syscall(_CREATE_RULESET, None, 0, 1)
    if version < 1:
        return None
    every_right = (1 << _RIGHTS_BY_VERSION.get(version, 16)) - 1
    ruleset: int = libc.syscall(_CREATE_RULESET, struct.pack("Q", every_right), 8, 0)
    if ruleset < 0:
        return None
    for path, rights in _readable():
        try:
            descriptor = os.open(path, os.O_PATH)
        except OSError:
            continue
        libc.syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, descriptor), 0)
        os.close(descriptor)
    return ruleset


def restrict(libc: ctypes.CDLL, ruleset: int) -> bool:
    """Confine this process for good, and return whether that worked."""
    return not libc.syscall(_RESTRICT_SELF, ruleset, 0)


def _readable() -> list[tuple[str, int]]:
    rules = [("/etc/ld.so.cache", _READ_FILE)]
    for folder in filter(os.path.isdir, sys.path):
        # Entry by entry: site-packages, which holds the grader and its rubrics, may be among them.
        rules.append((folder, _READ_DIR))
        names = set(os.listdir(folder)) - {"site-packages", "dist-packages"}
        rules += [(os.path.join(folder, name), _READ_FILE) for name in names]
    for folder in _library_folders():
        names = set(os.listdir(folder))
        if os.path.basename(folder).endswith("-linux-gnu"):  # Debian: libraries alone
            rules.append((folder, _READ_FILE))
        else:
            rules += [(os.path.join(folder, name), _READ_FILE) for name in names if ".so" in name]
    return rules


def _library_folders() -> set[str]:
    """Return where shared libraries come from, since modules such as `zlib` load more."""
    try:
        with open("/proc/self/maps") as maps:
            paths = {line[line.index("/") :].strip() for line in maps if ".so" in line}
    except OSError:
        paths = {"/lib64/", "/usr/lib/", f"/usr/lib/{os.uname().machine}-linux-gnu/"}
    return set(filter(os.path.isdir, map(os.path.dirname, paths))) - set(sys.path)
