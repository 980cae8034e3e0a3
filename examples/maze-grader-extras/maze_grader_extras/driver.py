"""Runs in the student's process. It reports what it sees, and judges nothing."""

from typing import Any


def docstring(program: Any, method: str) -> str:
    return str(getattr(program.target, method).__doc__ or "")
