"""The lab's names and advice, where Java's are not Python's."""

from grader.api import Student

_IN_JAVA = {
    "find_entrance": "findEntrance",
    "is_exit": "isExit",
    "open_neighbor": "openNeighbor",
    "mark_visited": "markVisited",
    "remove_last": "removeLast",
    "is_empty": "isEmpty",
    "None": "null",
    "True": "true",
    "False": "false",
    "IndexError": "IndexOutOfBoundsException",
    "RecursionError": "StackOverflowError",
    "NotImplementedError": "UnsupportedOperationException",
    "Make the list in __init__, not in the class or as a default argument.": (
        "The list must not be `static`."
    ),
}
_SPELLINGS = {"python": {}, "java": _IN_JAVA}


def spelt(word: object, student: Student) -> str:
    """Return a name, a value or a piece of advice as it is in the student's language."""
    return _SPELLINGS[student.language].get(str(word), str(word))
