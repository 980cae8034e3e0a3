"""The checks of a starter repository as pytest items."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from grader.lms.downloads.collect import read_submission
from grader.model.errors import UsageError
from grader.model.results import Result, checks_of
from grader.model.student_view import for_student
from grader.model.text import for_log
from grader.rubric.load import load_assignment
from grader.running.observing import grade_alone
from grader.running.plan import make_plan
from grader.views.findings import check_name, finding_of


class Rubric(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            self.plan = make_plan(load_assignment(self.path), None, unconfined=True)
        except UsageError as error:
            raise self.CollectError(for_log(str(error))) from None
        for planned in self.plan.checks:
            yield CheckTest.from_parent(self, name=".".join(planned.key))

    @cached_property
    def result(self) -> Result:
        """The work is graded once, exactly as `check` grades it."""
        graded = grade_alone(read_submission(self.path.parent, self.plan.assignment), self.plan)
        return for_student(self.plan.header(), graded)[1]


class CheckTest(pytest.Item):
    parent: Rubric

    def runtest(self) -> None:
        result = self.parent.result
        notes = "".join(f"\nNote: {note}" for note in result["notes"])
        for item, check in checks_of(result):
            if check_name(item, check) != self.name:
                continue
            if check["verdict"] != "passed":
                finding = finding_of(result, item, check)
                printed = finding.run.get("printed", []) if finding.run else []
                self.add_report_section("call", "stdout", for_log("".join(t for _, t in printed)))
                said = for_log(finding.explain(self.parent.plan.header()) + notes)
                if finding.is_extra:
                    pytest.xfail(f"For extra credit: {said}")
                # A check that waits for another fails too: it earns nothing, so it is not green.
                pytest.fail(said, pytrace=False)
            return
        pytest.fail(for_log(f"This work could not be graded.{notes}"), pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
