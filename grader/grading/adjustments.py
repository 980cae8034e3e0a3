"""From what the checks gave to the final score: overrides and lateness, in their order."""

from collections.abc import Sequence

from grader.core.points import percent_of, total
from grader.core.results import Adjustment, Result

_FRESH, _STALE = "override", "override-stale"


def final_result(
    graded: Result, late_percent: float = 0, overrides: Sequence[Adjustment] = ()
) -> Result:
    """Return a copy with these applied, in place of any that it had."""
    result = graded.copy()
    by_hand = {change["item"]: change["score"] for change in overrides}
    result["items"] = [item.copy() for item in graded["items"]]
    for item in result["items"]:
        item["score"] = by_hand.get(item["id"], item["graded"])
    raw = total(item["score"] for item in result["items"]) if result["items"] else None
    penalty = percent_of(raw or 0, late_percent)
    result["raw_score"], result["penalty"] = raw, penalty
    result["score"] = by_hand.get(None, None if raw is None else total([raw, -penalty]))

    result["penalty_percent"], result["overrides"] = late_percent, list(overrides)
    flags = set(graded["flags"]) - {_FRESH, _STALE}
    for change in overrides:
        same_work = change["submission"] and graded["hash"].startswith(change["submission"])
        flags.add(_FRESH if same_work else _STALE)
    result["flags"] = sorted(flags)
    return result
