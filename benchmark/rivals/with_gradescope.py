"""Grades the student in the working folder with gradescope-utils."""

import sys
import unittest
from typing import Any

import plain_checks
from gradescope_utils.autograder_utils.decorators import weight
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner


def as_test(check: Any) -> Any:
    return weight(check["points"])(lambda self: plain_checks.run(check))


tests = {f"test_{number}": as_test(check) for number, check in enumerate(plain_checks.CHECKS)}
suite = unittest.defaultTestLoader.loadTestsFromTestCase(
    type("Rubric", (unittest.TestCase,), tests)
)
with open(sys.argv[1], "w") as out:
    result = JSONTestRunner(stream=out).run(suite)
sys.exit(not result.wasSuccessful())
