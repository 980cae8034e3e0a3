"""Says what is amiss with the files that were handed in, and whether a score would be fair."""

import posixpath

from grader.lms.downloads.collect import MAX_ALL_DATA, MAX_DATA, MAX_DATA_FILES
from grader.model import plugins
from grader.model.assignment import Assignment
from grader.model.facts import Runs
from grader.model.flags import with_reasons
from grader.model.submission import Discovery, Submission
from grader.model.text import one_line
from grader.model.yaml_file import read_yaml
from grader.rubric.extends import built_in

_MOST_NAMED = 8
_HANDED_OUT = {"README.md", "HANDOUT.md", "CHECKING.md", "maze-grader.yaml"}
_BUILT = (".class", ".pyc", ".iml", "pom.xml", ".gradle", ".gradle.kts")


def judge_files(
    submission: Submission, found: Discovery, assignment: Assignment, seen: Runs
) -> None:
    """Add the notes and flags on the files to what has been seen."""

    def tell(flag: str, note: str) -> None:
        seen["flags"].append((flag, note))
        seen["notes"].append(note)

    found = found.renamed()
    seen["notes"] += submission.notes
    for problem in submission.problems:
        tell("unreadable", f"Not read: {problem}")
    if submission.problems and found.missing:
        return  # what is missing may be in what could not be read
    if not found.places and (advice := _right_assignment(submission, assignment)):
        tell("other-language", advice)
        return
    unread = _unread(submission)
    if not submission.files:
        flag = f"no-{assignment.language}" if submission.others else "empty"
        seen["flags"].append((flag, unread))
        if unread:
            seen["notes"].append(unread)
    elif unread and found.missing:
        tell("unread-files", unread)
    elif unread and found.stubs:
        seen["flags_on_failure"].append(("unread-files", unread))
    if submission.too_large:
        limits = f"{MAX_DATA >> 20} MB each, and {MAX_ALL_DATA >> 20} MB in {MAX_DATA_FILES} files"
        reason = f"These were not there for the tests: {_listed(submission.too_large)}."
        seen["flags_on_failure"].append(
            ("unread-files", f"{reason} The limits for data are {limits}.")
        )
    seen["notes"] += found.notes
    seen["flags"] += with_reasons(found.flags)
    seen["flags_on_failure"] += with_reasons(found.flags_on_failure)
    seen["gradable"] = True


def _unread(submission: Submission) -> str:
    """Return a sentence that names the files which could hold work, or ""."""
    names = [
        path
        for path in submission.others
        if posixpath.basename(path) not in _HANDED_OUT and not path.endswith(_BUILT)
    ]
    return f"These files were not read: {_listed(names)}." if names else ""


def _listed(paths: list[str]) -> str:
    more = f" and {len(paths) - _MOST_NAMED} more" if paths[_MOST_NAMED:] else ""
    return ", ".join(one_line(path, 80) for path in paths[:_MOST_NAMED]) + more


def _right_assignment(submission: Submission, assignment: Assignment) -> str | None:
    """Return which assignment to use, if there are files in a language other than this one's."""
    languages = plugins.table("languages")
    own = languages.pop(assignment.language)
    for name, language in languages.items():
        if any(path.lower().endswith(language.suffix) for path in submission.others):
            fitting = [
                id
                for id, path in built_in().items()
                if read_yaml(path).get("language", "python").text() == name
            ]
            twins = [id for id in fitting if id in assignment.id or assignment.id in id]
            options = " or ".join(f"--assignment {id}" for id in twins or fitting)
            return (
                f"This work is in {language.title}, but {assignment.id} is in {own.title}. Hand in "
                f"{own.suffix} files, or grade it with {options or 'another --assignment'}."
            )
    return None
