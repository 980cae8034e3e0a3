"""Landlock rules that let a process read what its policy names, and nothing else."""

import ctypes
import os
import struct
from collections.abc import Iterator
from typing import Any

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on x86-64 and ARM64
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
# Write, remove a folder or file, make a folder or plain file, move between folders, truncate
_WRITING = sum(1 << bit for bit in (1, 4, 5, 7, 8, 13, 14))
_RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}  # later versions have 16


def build_ruleset(libc: ctypes.CDLL, policy: dict[str, Any]) -> int | None:
    """Return the descriptor of a ruleset, or None if the kernel has no Landlock."""
    version = libc.syscall(_CREATE_RULESET, None, 0, 1)
    if version < 1:
        return None
    every_right = (1 << _RIGHTS_BY_VERSION.get(version, 16)) - 1
    ruleset: int = libc.syscall(_CREATE_RULESET, struct.pack("Q", every_right), 8, 0)
    if ruleset < 0:
        return None
    for path, rights in _rules(policy):
        try:
            descriptor = os.open(path, os.O_PATH)
        except OSError:
            continue
        libc.syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights & every_right, descriptor), 0)
        os.close(descriptor)
    return ruleset


def restrict(libc: ctypes.CDLL, ruleset: int) -> bool:
    """Confine this process for good, and return whether that worked."""
    return not libc.syscall(_RESTRICT_SELF, ruleset, 0)


def _rules(policy: dict[str, Any]) -> Iterator[tuple[str, int]]:
    yield "/etc/ld.so.cache", _READ_FILE
    if policy["scratch"]:
        yield policy["scratch"], _WRITING | _READ_FILE | _READ_DIR | _EXECUTE * policy["processes"]
        yield os.devnull, _READ_FILE | _WRITE_FILE
    programs = [*policy["command"][:1], *policy["runnable"]]
    for program in programs:
        yield program, _READ_FILE | _EXECUTE
    for path in policy["readable"]:
        if not os.path.isdir(path):
            yield path, _READ_FILE
            continue
        yield path, _READ_DIR
        names = set(os.listdir(path))
        if names.isdisjoint(policy["unreadable"]):
            yield path, _READ_FILE
        else:  # a rule cannot be taken back for a part, so each of the others gets its own
            for name in names.difference(policy["unreadable"]):
                yield os.path.join(path, name), _READ_FILE
    for folder in _library_folders():
        debian = os.path.basename(folder).endswith("-linux-gnu")  # which has libraries alone
        if debian:
            yield folder, _READ_FILE
        for name in os.listdir(folder):
            if name.startswith("ld-") and programs:  # the kernel runs it for a program
                yield os.path.join(folder, name), _READ_FILE | _EXECUTE
            elif ".so" in name and not debian:
                yield os.path.join(folder, name), _READ_FILE


def _library_folders() -> set[str]:
    """Return where shared libraries come from, since a program may load more at any time."""
    try:
        with open("/proc/self/maps") as maps:
            paths = {line[line.index("/") :].strip() for line in maps if ".so" in line}
    except OSError:
        paths = {"/lib64/", "/usr/lib/", f"/usr/lib/{os.uname().machine}-linux-gnu/"}
    return set(filter(os.path.isdir, map(os.path.dirname, paths)))
