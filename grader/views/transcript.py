"""A program's run as plain text, beside what was expected."""

from grader.model.results import CaseRun, Transcript

_MARKS = {"input": "«{}»"}


def details_of(run: CaseRun) -> str:
    """Return the further lines on a case that failed."""
    if run.get("transcript"):
        return _as_text(run["transcript"])
    return "\n".join(run.get("calls", [])) or run.get("details", "")


def has_expected(transcript: Transcript) -> bool:
    return any(row["expected"] for row in transcript)


def _as_text(transcript: Transcript) -> str:
    typed = any(sort == "input" for row in transcript for sort, _ in row["parts"])
    heading = f"Your run, with {_MARKS['input'].format('input')}" if typed else "Your run"
    rows = [(heading, "Expected")]
    for row in transcript:
        (own, own_marks), (other, other_marks) = _side(row["parts"]), _side(row["expected"])
        rows += [(own, other), (own_marks, other_marks)][
            : 2 if (own_marks + other_marks).strip() else 1
        ]
    width = max(len(own) for own, _ in rows)
    if not has_expected(transcript):
        return "\n".join(own for own, _ in rows)
    return "\n".join(f"{own:{width}} | {other}".rstrip() for own, other in rows)


def _side(parts: list[tuple[str, str]]) -> tuple[str, str]:
    """Return a line, and one to go under it with `^` at the difference."""
    texts = [_MARKS.get(sort, "{}").format(text) for sort, text in parts]
    marks = (
        ("^" if sort == "different" else " ") * len(t)
        for (sort, _), t in zip(parts, texts, strict=True)
    )
    return "".join(texts), "".join(marks).rstrip()
