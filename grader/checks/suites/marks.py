"""Words by which a test may speak of its points. It is imported in the sandbox too."""

import re

VISIBILITIES = "visible", "hidden", "after_due_date", "after_published"
SCORING = re.compile(
    r"(?i)point|weight|scor(e|ing)|grad(e|ing)|credit|worth|penalt|bonus|deduct|visib|hidden|secret"
    r"|(^|_)(pts|marks?|value|private)($|_)"
)


class NotUnderstood(Exception):
    """A test says something of its points that would otherwise be ignored."""
