"""Tells the student's own work from a placeholder or the starter. Only work can have a slip."""

from collections.abc import Collection

from grader.model.code import Line
from grader.model.editing import Edit, Editor, Function, Statement

_SUBSTANTIAL = 3  # statements of their own


class Authorship:
    def __init__(self, editor: Editor, starter: Editor) -> None:
        self._editor = editor
        self._handed_out = {
            (function.name, one.text)
            for function in starter.functions
            for one in function.statements
        }

    def may_edit(self, edit: Edit, ran: Collection[Function]) -> bool:
        """Return whether the edit corrects their work, rather than doing it for them."""
        if not (function := self._editor.function_at(edit.at)):
            return False
        own = self._own(function)
        changed = [
            one
            for one in function.statements
            if one.line <= edit.last and edit.line <= one.last and edit.before not in edit.after
        ]
        if changed and not set(changed) & set(own) and not self._is_mostly_theirs(function):
            return False
        if self._has_work(function):
            return True
        # A constant, a field or a heading is a slip only if it serves work that is elsewhere.
        working = [other for other in ran if other.name and self._has_work(other)]
        is_heading = edit.last == function.first and not changed and "\n" not in edit.after
        return bool(working) and (is_heading or not function.name or function.is_implicit)

    def is_unfinished(self, ran: Collection[Function], asked: Collection[str]) -> bool:
        """Return whether one of these is asked for, but only stands in for an answer."""
        return any(
            function.name in asked
            and function.takes
            and not function.is_implicit
            and not any(one.computes or one.decides for one in function.statements)
            for function in ran
        )

    def is_substantial(self, lines: Collection[Line]) -> bool:
        """Return whether the functions that have these lines are a real attempt."""
        functions = {function for function, _ in self._editor.statements_on(lines)}
        working = [function for function in functions if self._has_work(function)]
        return sum(len(self._own(function)) for function in working) >= _SUBSTANTIAL

    def _own(self, function: Function) -> list[Statement]:
        return [s for s in function.statements if (function.name, s.text) not in self._handed_out]

    def _has_work(self, function: Function) -> bool:
        return any(one.computes or one.decides for one in self._own(function))

    def _is_mostly_theirs(self, function: Function) -> bool:
        """Then a line that is left from the starter, such as `return None`, is their slip."""
        return 2 * len(self._own(function)) > len(function.statements)
