"""Faults that are the user's to mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class UsageError(Exception):
    """A fault in the user's arguments or files. The message names the place, cause and fix."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that offers the nearest valid spelling, or else all the choices."""
    by_lower = {choice.lower(): choice for choice in choices}
    if near := get_close_matches(word.lower(), by_lower, n=1):
        return f"Did you mean '{by_lower[near[0]]}'?"
    names = list(by_lower.values())
    if not names:
        return "There are none to choose from."
    return f"Choose from: {', '.join(names[:30])}{', ...' if len(names) > 30 else ''}."
