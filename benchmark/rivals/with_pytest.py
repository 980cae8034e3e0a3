"""Grades the student in the working folder with pytest."""

from typing import Any

import plain_checks
import pytest


@pytest.mark.parametrize("check", plain_checks.CHECKS)
def test_check(check: Any) -> None:
    plain_checks.run(check)
