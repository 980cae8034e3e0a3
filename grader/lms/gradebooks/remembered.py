"""`matches.yaml`: whose each submission is, where a person has had to say so."""

from collections.abc import Iterable
from pathlib import Path

from grader.lms.gradebooks.candidates import Candidates
from grader.lms.gradebooks.matching import Chosen
from grader.lms.gradebooks.roster import Roster
from grader.model.errors import UsageError
from grader.model.files import write_whole
from grader.model.people import People
from grader.model.yaml_file import dump_yaml, read_yaml

FORMAT = 1
_HEADING = "# Each submission, with the ids of its owners. An empty list leaves it out.\n"


def _read(path: Path) -> dict[str, list[str]]:
    if not path.exists():
        return {}
    root = read_yaml(path)
    root.require_format(FORMAT)
    listed = root.only("format", "matches").get("matches", {}).mapping()
    return {name: [key.text() for key in keys.sequence()] for name, keys in listed.items()}


def read_matches(path: Path, people: People) -> dict[str, list[str]]:
    """Return the matches, under the ids that the submissions have now."""
    found = ((people.find(name), keys) for name, keys in _read(path).items())
    return {ids[0]: keys for ids, keys in found if len(ids) == 1}


def new_matches(pairs: Iterable[tuple[str, str]], people: People, roster: Roster) -> Chosen:
    """Return what `--match` says, after making sure that each side names just one."""
    chosen: dict[str, list[str]] = {}
    candidates = Candidates(roster, {})
    for name, key in pairs:
        if len(people.find(name)) != 1:
            raise UsageError(f"--match: {people.problem(name)}")
        if key and not candidates.known_as(key):
            raise UsageError(
                f"--match: nobody in {roster.table.path} has the id '{key}'. Check it."
            )
        if candidates.known_as(key)[1:]:
            raise UsageError(f"--match: several rows have the id '{key}'. Use a login or an email.")
        chosen.setdefault(people.one(name), []).extend([key] if key else [])
    return chosen


def remember(path: Path, chosen: Chosen) -> None:
    """Add these matches to the file, in place of any for the same submissions."""
    matches = {name: keys for name, keys in _read(path).items() if name not in chosen}
    write_whole(path, _HEADING + dump_yaml({"format": FORMAT, "matches": {**matches, **chosen}}))
