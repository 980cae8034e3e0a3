"""Times as an LMS writes them for people, with English month names."""

import re
from datetime import datetime

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WRITTEN = re.compile(
    r"(?:(?P<month>[a-z]+)\.? (?P<day>\d\d?)|(?P<day_first>\d\d?) (?P<month_last>[a-z]+)\.?)"
    r",? (?P<year>\d{4}),? (?P<hour>\d\d?)[:_.]?(?P<minute>\d\d)\s?(?P<half>[ap]m)?$"
)


def read_written_time(text: str) -> str | None:
    """Return "Oct 5, 2026 914 PM" or "Monday, 5 October 2026, 21:14" in ISO form, or None."""
    found = _WRITTEN.search(text.strip().lower())
    if not found:
        return None
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] == "pm" else 0)
    try:
        month = _MONTHS.index((found["month"] or found["month_last"])[:3]) + 1
        day = int(found["day"] or found["day_first"])
        return datetime(int(found["year"]), month, day, hour, int(found["minute"])).isoformat()
    except ValueError:
        return None
