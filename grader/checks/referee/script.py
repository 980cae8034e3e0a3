"""The instructor's file. It is executed afresh for each use, so no case can affect another."""

import ast
import inspect
import io
import linecache
import random
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import lru_cache
from types import CodeType, FrameType, ModuleType
from typing import Any

from grader.api import Node, UsageError, clean, decode, quote

MOST_ROUNDS = 20_000_000  # of all its loops, in one use
_MOST_BYTES = 1 << 20
_MODULE, _COUNTER, _NOTER = "_referee", "__count_a_round__", "__note_a_failure__"


class EndlessLoop(BaseException):
    """The file's loops have gone round too often."""


class _Unraised:
    """Notes each Failure that is made with no `raise` before it."""

    def __init__(self) -> None:
        self.made: list[tuple[BaseException, int]] = []

    def __call__(self, failure: BaseException, line: int) -> BaseException:
        self.made.append((failure, line))
        return failure


BUGS = Exception, SystemExit, EndlessLoop


class Script:
    def __init__(self, path: str, source: str) -> None:
        """Raise UsageError if it is not Python, or imports what others may not have."""
        self.path, self.source = path, source
        try:
            _compiled(path, source)
        except (SyntaxError, ValueError) as error:
            line, why = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
            raise UsageError(f"{path}:{line}: this is not valid Python ({why}). Mend it.") from None
        nodes = list(ast.walk(ast.parse(source)))
        for line, module in _imports(nodes):
            if module.partition(".")[0] not in {*sys.stdlib_module_names, "grader"}:
                raise UsageError(
                    f"{path}:{line}: a referee is one file, which may import only the standard "
                    f"library and grader.api, not '{module}'. Write that code here."
                )
        constants = (node.value for node in nodes if isinstance(node, ast.Constant))
        self.texts = {text for text in constants if isinstance(text, str)}
        names = {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}
        has_a_set = any(isinstance(node, ast.Set | ast.SetComp) for node in nodes)
        self.may_use_sets = has_a_set or bool(names & {"set", "frozenset", "hash", "keys", "items"})
        branches = {node.lineno for node in nodes if isinstance(node, ast.If)}
        raises = (n for n in nodes if isinstance(n, ast.Raise) and n.lineno not in branches)
        self.raising = {n for one in raises for n in range(one.lineno, (one.end_lineno or 0) + 1)}
        self.members = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        parts = (part for node in nodes if isinstance(node, ast.ClassDef) for part in node.body)
        self.members |= {part.name for part in parts if isinstance(part, ast.FunctionDef)}

    @contextmanager
    def running(
        self, seed: str, quiet: bool = False, rounds: int = MOST_ROUNDS
    ) -> Iterator[dict[str, Any]]:
        """Yield its names. What it prints goes to standard error, and `random` follows the seed."""
        left = iter(range(rounds, 0, -1))

        def count() -> None:
            if not next(left, 0):
                raise EndlessLoop(f"its loops went round {rounds:,} times, which is the limit")

        module = sys.modules[_MODULE] = ModuleType(_MODULE)  # where pickle looks for its classes
        vars(module).update({_COUNTER: count, _NOTER: _Unraised()})
        random.seed(seed)
        with redirect_stdout(io.StringIO() if quiet else sys.stderr):
            exec(_compiled(self.path, self.source), vars(module))
            yield vars(module)

    def define(self, statement: ast.stmt, names: dict[str, Any]) -> None:
        """Run one of its inner statements by itself, among names that `running` has yielded."""
        exec(_compiled("<inner>", ast.unparse(statement)), names)

    def require_raised(self, names: dict[str, Any]) -> None:
        """Raise if a Failure was made and then dropped, so that wrong work would pass."""
        for failure, line in names[_NOTER].made:
            if not failure.__traceback__:
                raise RuntimeError(f"the Failure on line {line} was never raised. Write `raise`")

    def takes(self, function: str, count: int) -> bool:
        """Return whether it has a function that takes so many arguments. It must load."""
        try:
            with self.running("", quiet=True) as names:
                found: Any = names.get(function)
        except BUGS as error:
            raise self.refusal(error, "does not load") from None
        try:
            inspect.signature(found).bind(*range(count))
        except (TypeError, ValueError):
            return False
        return True

    def require(self, function: str, parameters: list[str], otherwise: str = "") -> None:
        """Refuse the file unless it has such a function."""
        if not self.takes(function, len(parameters)):
            heading = f"def {function}({', '.join(parameters)}):"
            raise UsageError(f"{self.path}: it has no `{heading}`. Write one{otherwise}.")

    def refusal(self, error: BaseException, what: str) -> UsageError:
        """Return the error for a bug that shows before any work is judged."""
        said = quote(f"{type(error).__name__}: {error}").rstrip(".")
        where = f"{self.path}:{line}" if (line := self.line_of(error)) else self.path
        return UsageError(f"{where}: the referee {what} ({said}). Mend it.")

    def frames_of(self, error: BaseException) -> list[tuple[FrameType, int]]:
        """Return the file's own frames that an exception has passed through, outermost first."""
        frames = traceback.walk_tb(error.__traceback__)
        return [(frame, line) for frame, line in frames if frame.f_code.co_filename == self.path]

    def line_of(self, error: BaseException) -> int:
        """Return the file's line at which it was raised, or 0."""
        return next((line for _, line in reversed(self.frames_of(error))), 0)

    def traceback_of(self, error: BaseException) -> str:
        """Return it as Python would, with only the file's own lines."""
        linecache.cache[self.path] = 0, None, self.source.splitlines(keepends=True), self.path
        lines = traceback.StackSummary.extract(iter(self.frames_of(error))).format()
        ending = f"{type(error).__name__}: {str(error)[:500]}".removesuffix(": ")
        return clean("".join(["Traceback (most recent call last):\n", *lines, ending]))


def text_of(node: Node) -> str:
    """Return what is in the file that an option names."""
    if not node.path().is_file():
        raise node.error(f"there is no file {node.path()}. Check the path.")
    if node.path().stat().st_size > _MOST_BYTES:
        raise node.error(f"{node.path()} is over the limit of 1 MB. Make it smaller.")
    return decode(node.path().read_bytes())


def _imports(nodes: list[ast.AST]) -> Iterator[tuple[int, str]]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.lineno, "." * node.level + (node.module or "")


@lru_cache(maxsize=32)
def _compiled(path: str, source: str) -> CodeType:
    """Return its code, with a count in each loop, and a note of each Failure that is not raised."""
    tree = ast.parse(source, path)
    for loop in [node for node in ast.walk(tree) if isinstance(node, ast.While | ast.For)]:
        counting = ast.Expr(ast.Call(ast.Name(_COUNTER, ast.Load()), [], []))
        loop.body.insert(0, ast.copy_location(counting, loop))
    for node in [node for node in ast.walk(tree) if isinstance(node, ast.Expr | ast.Return)]:
        if isinstance(node.value, ast.Call) and getattr(node.value.func, "id", "") == "Failure":
            arguments = [node.value, ast.Constant(node.lineno)]
            node.value = ast.Call(ast.Name(_NOTER, ast.Load()), arguments, [])
    return compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True)
