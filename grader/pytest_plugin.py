"""In a starter repository, makes each check a test. Elsewhere it only compares file names."""

from pathlib import Path

import pytest


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.name != "maze-grader.yaml":
        return None
    from grader.commands.as_tests import Rubric

    return Rubric.from_parent(parent, path=file_path)
