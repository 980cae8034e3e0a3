"""Source code as coloured HTML, in which it stays text."""

from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import Any

from markupsafe import Markup, escape

from grader.model.text import clean

_STYLES = {
    "Token.Comment": "comment",
    "Token.Keyword": "keyword",
    "Token.Literal": "string",
    "Token.Name.Function": "name",
    "Token.Name.Class": "name",
}
_OWN_WORDS = ("Token.Keyword", "Token.Operator", "Token.Name.Builtin")
_LEXERS = {"py": "python", "java": "java"}
_MOST_LEXED = 50_000  # characters of a file; the rest is not coloured
_WIDEST = 2000


def tokens(file: str, source: str) -> Iterator[tuple[str, str]]:
    """Yield each piece of the source with its kind, such as Token.Keyword."""
    for _, kind, text in _lexer(file.rpartition(".")[2]).get_tokens_unprocessed(source):
        yield _name_of(kind), text


def highlighted(file: str, source: str, mask: Callable[[str], str] = str) -> list[Markup]:
    """Return each line of a file. All but the language's own words go through `mask`."""
    source = "\n".join(line[:_WIDEST] for line in clean(source).split("\n")) + "\n"
    rows, cut = [""], source.rfind("\n", 0, _MOST_LEXED) + 1
    for kind, text in (*tokens(file, source[:cut]), ("", source[cut:])):
        style = _style_of(kind)
        for at, part in enumerate(
            (text if kind.startswith(_OWN_WORDS) else mask(text)).split("\n")
        ):
            if at:
                rows.append("")
            rows[-1] += (
                f'<span class="{style}">{escape(part)}</span>' if style else str(escape(part))
            )
    return [Markup(row) for row in rows[:-1]]


def excerpt(
    file: str, source: str, numbers: range, chosen: int, ran: Collection[int] = ()
) -> Markup:
    """Return those lines of a file, each with its number."""
    # From the top, so that a string of several lines is known for one.
    lines = highlighted(file, "\n".join(source.split("\n")[: numbers[-1]]))
    shown = ""
    for number in numbers:
        style = "line" + (" suspect" if number == chosen else "")
        style += " ran" if number in ran else ""
        shown += f'<span class="{style}" data-line="{number}">{lines[number - 1]}</span>'
    return Markup(f'<pre class="source" tabindex="0"><code>{shown}</code></pre>')


@cache
def _lexer(suffix: str) -> Any:
    from pygments.lexers import find_lexer_class_by_name  # slow to import; right work needs none

    return find_lexer_class_by_name(_LEXERS.get(suffix, "text"))()


@cache
def _name_of(kind: object) -> str:
    return str(kind)


@cache
def _style_of(kind: str) -> str:
    return next((style for family, style in _STYLES.items() if kind.startswith(family)), "")
