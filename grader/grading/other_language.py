"""Recognises work that was given to an assignment in another language."""

from grader.core import plugins
from grader.core.assignment import Assignment
from grader.core.submission import Submission
from grader.core.yaml_file import read_yaml
from grader.rubric.extends import built_in


def right_assignment(submission: Submission, assignment: Assignment) -> str | None:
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
