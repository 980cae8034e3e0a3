"""Reads work that is only to be compared with: one solution, or a class of them."""

import re
from collections import Counter
from pathlib import Path

from grader.lms.downloads.archives import archive_suffix
from grader.lms.downloads.classes import entries_in, layers, open_class
from grader.lms.downloads.collect import collect, own_entry
from grader.lms.downloads.tree import open_download
from grader.model.assignment import Assignment, Limits
from grader.model.download import Unreadable
from grader.model.errors import UsageError
from grader.model.submission import Submission

_DEFINED = re.compile(r"(?m)^(?:\w+ +)*?(?:class|def) +(\w+)")


def read_loosely(path: Path, language: str) -> list[Submission]:
    """With no rubric to go by, it is a class if most of its entries define the same name."""
    whole = open_download(path)
    if whole.is_folder or archive_suffix(path.name):
        blank = Assignment("", "", 0, Limits(0, 0, 0, 0, 0), {}, (), {}, {}, {}, None, {}, language)
        try:
            *_, inner = layers(open_class(path))
            entries = entries_in(inner, blank) or []
        except (Unreadable, UsageError):
            entries = []
        works = [work for entry in entries if (work := collect(entry, language)).files]
        names = (set(_DEFINED.findall("\n".join(work.files.values()))) - {"main"} for work in works)
        commonest = max(Counter(name for some in names for name in some).values(), default=0)
        if commonest > max(1, len(works) / 3):
            return works
    return [collect(own_entry(whole), language)]
