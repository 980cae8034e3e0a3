"""All that we know of one learning management system, as one plugin."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grader.model import plugins
from grader.model.assignment import Assignment
from grader.model.download import Entry, File
from grader.model.flags import NO_SUBMISSION
from grader.model.gradebook import Gradebook
from grader.model.hooks import hookimpl
from grader.model.results import Identity, Summary

_OWNER_IN_DOUBT = {"same-name", "several-works", "unknown-owner"}


class Upload(NamedTuple):
    """The zip of feedback that a system takes back."""

    format: str  # of each file
    path: Callable[[str, Identity], str]  # in the zip, or "" if the system has no way to place it
    why_no_path: str
    advice: str  # on uploading it


@dataclass(frozen=True, eq=False)
class System:
    name: str
    # Reads its bulk download, or returns None. The flag says that `--from` has named it.
    entries: Callable[[File, Assignment, bool], list[Entry] | None]
    gradebook: Gradebook | None = None
    upload: Upload | None = None
    internal_ids: bool = False  # its downloads' ids could equal a student number by chance
    # If its downloads share no id with its gradebook: gives its own lasting id of a student.
    account: Callable[[Identity], str] | None = None

    # Gives text that sorts a student's attempts, or "". None if the download's own is always meant.
    attempt: Callable[[Identity], str] | None = None

    @hookimpl
    def maze_grader_entries(
        self, download: File, assignment: Assignment, forced: bool
    ) -> list[Entry] | None:
        return self.entries(download, assignment, forced)

    @hookimpl
    def maze_grader_gradebooks(self) -> Mapping[str, Gradebook]:
        return {self.name: self.gradebook} if self.gradebook else {}

    def feedback_paths(
        self, students: Sequence[Summary]
    ) -> tuple[dict[str, str], dict[str, list[str]]]:
        """Return where each student's feedback goes in the zip, and who is left out, by reason."""
        assert self.upload
        times = Counter(map(_owner, students))
        paths, left_out = {}, defaultdict[str, list[str]](list)
        for student in students:
            own = student["identity"].get("source") == self.name
            path = self.upload.path(student["id"], student["identity"]) if own else ""
            if NO_SUBMISSION in student["flags"]:
                why = "No submission"
            elif not own:
                why = f"The work is not from a {self.name.title()} download"
            elif times[_owner(student)] > 1:
                why = "Several submissions have this id in the LMS (grade just one of them)"
            elif student["open_flags"].keys() & _OWNER_IN_DOUBT:
                why = "It may hold another student's work (settle its flag in `review`)"
            else:
                why = student["withheld"] or ("" if path else self.upload.why_no_path)
            if why:
                left_out[why].append(student["id"])
            else:
                paths[student["id"]] = path
        return paths, left_out


def _owner(student: Summary) -> tuple[str, str]:
    return student["identity"].get("source", ""), student["identity"].get("lms_id", student["id"])


def latest_attempts(
    entries: list[Entry], earlier: Iterable[Identity]
) -> tuple[list[Entry], list[str]]:
    """Return the entries less those with a later attempt, here or `earlier`, and their ids."""
    readers = {name: system.attempt for name, system in systems().items() if system.attempt}

    def attempt(who: Identity) -> tuple[tuple[str, str], str]:
        source, id = who.get("source", ""), who.get("lms_id", "")
        return (source, id), readers[source](who) if id and source in readers else ""

    latest = dict(sorted(map(attempt, [*earlier, *(entry.identity for entry in entries)])))
    chosen, passed_over, taken = [], [], set()
    for entry in entries:
        owner, when = attempt(entry.identity)
        if when and when < latest[owner]:
            passed_over.append(entry.id)
        elif not (when and owner in taken):  # or else two downloads have the same attempt
            chosen.append(entry)
            taken.add(owner)
    return chosen, passed_over


def systems() -> dict[str, System]:
    """Return the systems, by name."""
    found = (plugin for _, plugin in plugins.manager().list_name_plugin())
    return {one.name: one for one in found if isinstance(one, System)}
