"""Judges the imports, calls and recursion in a student's code."""

from collections.abc import Mapping
from typing import Any

from grader.api import Case, CheckKind, Failure, Node, Student, Trace

_LISTS = ("forbid_imports", "forbid_calls", "require_calls")


class Rules(CheckKind):
    options = (*_LISTS, "recursion")
    needs_role = runs_code = False

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        self.forbid_imports, self.forbid_calls, self.require_calls = (
            [entry.text().strip().removesuffix("()") for entry in node.get(key, []).sequence()]
            for key in _LISTS
        )
        course = sections["modules"]
        known = {*course.modules, *course.provided}
        for entry in (entry for key in _LISTS[1:] for entry in node.get(key, []).sequence()):
            if problem := course.language.problem_with_function(entry.text().strip(), known):
                raise entry.error(problem)
        self.recursion = node["recursion"].flag() if "recursion" in node else None
        if not any(key in node for key in self.options):
            raise node.error(f"there is no rule. Add one of {', '.join(self.options)}.")

    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        found = student.found.renamed()  # a file that is forgiven its name must keep the rules too
        for role in [self.role] if self.role else found.missing:
            if role in found.missing and (self.role or not found.places):
                raise Failure(found.missing[role], "missing work", fault=True)
        try:
            self._judge_code(student)
        except RecursionError:
            raise Failure(
                "The code is nested too deeply to be read.", "code nested too deeply"
            ) from None

    def _judge_code(self, student: Student) -> None:
        code, found = student.code(self.role), student.found
        code.require_work()  # a placeholder breaks no rule, but it has not kept one either

        def broken(line: tuple[str, int], words: str, mistake: str) -> Failure:
            message = (
                f"{found.where(*line)}: `{found.line(*line)}` {words}, which is not allowed here."
            )
            return Failure(message, mistake, file=line[0], line=line[1])

        for module in self.forbid_imports:
            if line := code.import_of(module):
                raise broken(line, f"uses {module}", "a forbidden import")
        uses = [(line, name) for name in self.forbid_calls if (line := code.use_of(name))]
        for line, name in sorted(uses, key=lambda use: use[0][1])[:1]:
            raise broken(line, f"uses {name}", "a forbidden call")
        for name in self.require_calls:
            if not code.calls(name):
                raise Failure(
                    f"Your code must call {name}, but it never does.", "a required call missing"
                )
        line = None if self.recursion is None else code.recursive_call()
        if line and not self.recursion:
            raise broken(line, "is a recursive call", "recursion used")
        if self.recursion and not line:
            raise Failure(
                "Your code must be recursive, but no function calls itself.", "no recursion"
            )
