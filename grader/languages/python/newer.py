"""Recognises code that is right for a newer Python than the one that grades it."""

import ast
import re
import sys
from collections.abc import Iterator

from grader.languages.python.definitions import imports
from grader.model.flags import Flag
from grader.model.submission import Discovery

_SYNTAX = (  # how a line shows it, the minor version that brought it, and its name
    (r"except\s*\*", 11, "`except*`"),
    (r"type \w+(\[.*\])? *=", 12, "a `type` statement"),
    (r"(async )?(def|class) \w+\[", 12, "a type parameter"),
    (r"except \w[\w.]*(, *\w[\w.]*)+:", 14, "`except` with no brackets round its types"),
    (r"[^#'\"]*(?<![\w\\])t['\"]", 14, "a t-string"),
    (r"lazy (import|from) ", 15, "a lazy import"),
)
_NAMES = {
    11: """tomllib enum.StrEnum enum.ReprEnum enum.verify datetime.UTC math.cbrt math.exp2
        contextlib.chdir operator.call asyncio.TaskGroup typing.Self typing.Never typing.Unpack
        typing.LiteralString typing.Required typing.NotRequired typing.assert_never
        typing.assert_type typing.reveal_type typing.TypeVarTuple""",
    12: "itertools.batched math.sumprod random.binomialvariate typing.override",
    13: "copy.replace math.fma typing.ReadOnly typing.TypeIs typing.NoDefault warnings.deprecated",
    14: """annotationlib compression string.templatelib functools.Placeholder heapq.heapify_max
        heapq.heappush_max heapq.heappop_max heapq.heapreplace_max operator.is_none""",
}
# An f-string with a quote of its own kind, or a backslash, between a pair of its braces.
_F_STRING = re.compile(
    r"""(?i)(?<!\w)(?:fr?|rf)(["'])(?:(?!\1)[^{]|\{[^{}]{0,200}\})*?"""
    r"""\{(?:(?!\1)[^{}\\]){0,200}(?:\1(?:(?!\1).){0,200}\1|\\)[^{}]{0,200}\}.*\1"""
)


def needs_newer_python(found: Discovery) -> Iterator[Flag]:
    """Yield a flag for the first such thing in each file."""
    ours = sys.version_info.minor
    for file, source in found.files.items():
        uses = _new_names(found.trees[file]) if file in found.trees else _new_syntax(source)
        for line, minor, what in [use for use in uses if use[1] > ours][:1]:
            yield Flag(
                "newer-python",
                f"{found.where(file, line)} has {what}, which needs Python 3.{minor}, but it was "
                f"graded with 3.{ours}. Write it the older way, or ask about a regrade.",
            )


def _new_syntax(source: str) -> Iterator[tuple[int, int, str]]:
    for number, line in enumerate(source.split("\n")[:5000], 1):
        line = line.strip()[:300]
        yield from ((number, minor, what) for sign, minor, what in _SYNTAX if re.match(sign, line))
        if _F_STRING.search(line):
            yield number, 12, "an f-string with its own kind of quote or a backslash in braces"


def _new_names(tree: ast.Module) -> Iterator[tuple[int, int, str]]:
    used, modules = [], dict[str, str]()
    for module, node in imports(tree):
        used.append((node.lineno, module))
        if isinstance(node, ast.ImportFrom):
            used += [(node.lineno, f"{module}.{alias.name}") for alias in node.names]
        else:
            modules |= {alias.asname or alias.name: alias.name for alias in node.names}
    for inner in ast.walk(tree) if modules else ():
        if isinstance(inner, ast.Attribute) and (name := getattr(inner.value, "id", "")) in modules:
            used.append((inner.lineno, f"{modules[name]}.{inner.attr}"))
    for minor, names in _NAMES.items():
        yield from ((line, minor, f"`{name}`") for line, name in used if name in names.split())
