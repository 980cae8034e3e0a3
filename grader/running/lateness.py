"""Works out what the late policy costs each student."""

from collections.abc import Mapping
from datetime import datetime

from grader.model.flags import Flag, add_flags
from grader.model.node import Node
from grader.model.people import People
from grader.model.results import Identity, Result
from grader.model.text import one_line
from grader.rubric.late import Policy, read_policy


class Deadlines:
    """An assignment's `late` section, with its extensions and times given to the submissions."""

    def __init__(self, late: Node | None, identities: Mapping[str, Identity]) -> None:
        self.warnings: list[str] = []
        self._policy = read_policy(late) if late else None
        if not (late and self._policy):
            return
        people = People(identities)
        self._extensions = self._by_submission(self._policy.extensions, people, late)
        self._times = self._by_submission(self._policy.times, people, late)
        if any(who.get("late") is False and "time" not in who for who in identities.values()):
            self.warnings.append(
                "The download has no times. Work that it does not mark late counts as on time."
            )

    def _by_submission(
        self, moments: Mapping[str, datetime], people: People, late: Node
    ) -> dict[str, datetime]:
        """Of two for one submission, as in a group, the later counts."""
        found: dict[str, datetime] = {}
        for name in sorted(moments, key=moments.__getitem__):
            if len(ids := people.find(name)) > 1:
                raise late.error(people.problem(name))
            found |= dict.fromkeys(ids, moments[name])
            if not ids:
                self.warnings.append(
                    f"`late` names '{one_line(name)}', who has no submission under that id, login "
                    f"or email. {people.advice(name)} A roster or a --match can supply other ids."
                )
        return found

    def _deadline(self, result: Result, policy: Policy) -> datetime:
        deadlines = [self._extensions.get(result["id"], policy.deadline)]
        if granted := result["identity"].get("extension"):  # to the end of that minute
            zone = policy.download_zone or policy.deadline.tzinfo
            deadlines.append(datetime.fromisoformat(granted).replace(second=59, tzinfo=zone))
        return max(deadlines)

    def applied(self, result: Result) -> Result:
        """Set the result's percentage. Where the time is not known, flag that and take nothing."""
        who, policy = result["identity"], self._policy
        marked_late = ["late"] * who.get("late", False)
        if policy is None:
            add_flags(result, marked_late)
            return result
        if result["id"] in self._times:
            who["time"] = self._times[result["id"]].replace(microsecond=0).isoformat()
        elif "time" not in who and who.get("late") is False:
            return result  # the LMS gives no time, but says that it was not late
        try:
            moment = datetime.fromisoformat(who.get("time", ""))
            percent = policy.penalty(moment, self._deadline(result, policy))
            fix = "Its time zone is not known, or is ambiguous: set `late.download_timezone`."
        except ValueError:
            percent, fix = None, "None was given that could be read: add it under `late.times`."
        if percent is None:
            result["remarks"].append(f"No late penalty was worked out, for want of a time. {fix}")
            add_flags(result, [Flag("time-unknown", result["remarks"][-1]), *marked_late])
        elif percent:
            result["penalty_percent"] = percent
            add_flags(result, ["late"])
        return result
