"""Source code as coloured HTML, in which it stays text."""

from collections.abc import Collection

from pygments.lexers import TextLexer, find_lexer_class_by_name
from pygments.token import Comment, Keyword, Name, Number, String

from grader.core.text import clean
from grader.reports.page import Markup, join, tag

_LEXERS = {"py": "python", "java": "java"}
_CLASSES = {
    Comment: "comment",
    Keyword: "keyword",
    String: "string",
    Number: "string",
    Name.Function: "name",
    Name.Class: "name",
}
_MOST_LEXED = 50_000  # characters before the last line that is wanted


def highlighted(
    file: str, source: str, numbers: range, suspect: int, ran: Collection[int]
) -> Markup:
    """Return those lines of a file, each with its number."""
    lines = [line[:500] for line in clean(source).split("\n")[: numbers[-1]]]
    # From the top if that is near, so that a string of several lines is known for one.
    skipped = numbers[0] - 1 if sum(map(len, lines)) > _MOST_LEXED else 0
    language = _LEXERS.get(file.rpartition(".")[2])
    lexer = (find_lexer_class_by_name(language) if language else TextLexer)(stripnl=False)
    rows: list[list[object]] = [[]]
    for kind, text in lexer.get_tokens("\n".join(lines[skipped:])):
        style = next((name for family, name in _CLASSES.items() if kind in family), None)
        for at, part in enumerate(text.split("\n")):
            rows += [[]] * bool(at)
            rows[-1] = [*rows[-1], tag("span", part, class_=style) if style and part else part]
    shown = (
        tag(
            "span",
            *parts,
            class_=f"line{' suspect' * (number == suspect)}{' ran' * (number in ran)}",
            data_line=number,
        )
        for number, parts in enumerate(rows, skipped + 1)
        if number in numbers
    )
    return tag("pre", tag("code", join(shown)), class_="source", tabindex=0)
