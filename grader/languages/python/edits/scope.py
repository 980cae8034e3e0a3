"""What the code at one place can name, and the types that those names were seen to have."""

import ast
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from grader.languages.python.edits.vocabulary import Vocabulary
from grader.model.editing import COMMON, LAST_RESORT

_COMPOUND = (ast.BoolOp, ast.Compare, ast.IfExp, ast.Lambda, ast.NamedExpr, ast.BinOp)
SEQUENCES, NUMBERS = ("list", "tuple", "str", "deque"), ("int", "float")
COLLECTIONS = (*SEQUENCES, "dict", "set", "defaultdict", "Counter")
Change = tuple[int, str]  # how rare the slip is, and the new text


class Scope(NamedTuple):
    """What an expression can name."""

    text: Callable[[Any], str]  # of a node, as it is written
    variables: list[str]  # of its function, or else of the module
    fields: list[str]  # of `self`
    defined: set[str]  # all that is not an error to name
    words: Vocabulary
    types: dict[str, set[str]]  # that each variable, and each field of `self`, was seen to have
    unused_parameters: Sequence[str] = ()

    def types_of(self, node: ast.AST | None) -> set[str]:
        """Return the types that an expression may have, or none if they are not known."""
        if isinstance(node, ast.Constant):
            return {type(node.value).__name__} - {"NoneType"}
        if isinstance(node, ast.Call) and self.text(node.func) == "len":
            return {"int"}
        is_named = isinstance(node, ast.Name | ast.Attribute)
        return self.types.get(self.text(node), set()) if is_named else set()

    def having(self, *types: str) -> list[str]:
        """Return the variables and fields that were seen with one of these types."""
        return [name for name in self.names if self.types.get(name, set()).intersection(types)]

    def rarity_of(self, name: str, types: set[str], usual: int) -> int:
        """Return how rare it is to mean this variable where one of those types stands."""
        own = self.types.get(name, set())
        return usual if not (own and types) else COMMON if own & types else LAST_RESORT

    @property
    def names(self) -> list[str]:
        """The variables, and then the fields."""
        own = (name for name in self.variables if name != "self")
        return [*own, *(f"self.{field}" for field in self.fields)]

    def operand(self, node: ast.expr) -> str:
        """Return the node's text, in brackets if an operator could split it."""
        return f"({self.text(node)})" if isinstance(node, _COMPOUND) else self.text(node)
