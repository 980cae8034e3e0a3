"""The plugin manager. Our own features are registered as anyone's are."""

from functools import cache
from importlib import import_module
from typing import Any

import pluggy

from grader.core import hooks
from grader.core.errors import UsageError

BUILT_IN = (
    "grader.mazes.catalogue",
    "grader.mazes.generators",
    "grader.checks.plugin",
    "grader.checks.maze_pset.plugin",
    "grader.checks.path_lab.plugin",
    "grader.intake.folders",
    "grader.intake.canvas",
    "grader.intake.moodle",
    "grader.intake.blackboard",
    "grader.intake.brightspace",
    "grader.intake.gradescope",
    "grader.languages.python.plugin",
    "grader.languages.java.plugin",
    "grader.grading.plugin",
    "grader.reports.plugin",
    "grader.gradebooks.systems",
)


@cache
def manager() -> pluggy.PluginManager:
    """Return the manager, with the built-in plugins and those that are installed."""
    plugins = pluggy.PluginManager(hooks.PROJECT)
    plugins.add_hookspecs(hooks)
    for name in BUILT_IN:
        plugins.register(import_module(name))
    try:
        plugins.load_setuptools_entrypoints(hooks.PROJECT)
        plugins.check_pending()
    except Exception as error:
        raise UsageError(
            f"An installed plugin cannot be loaded: {error}. Mend or uninstall it."
        ) from error
    return plugins


def table(name: str) -> dict[str, Any]:
    """Return the joined tables of one hook. An outside plugin wins a clash of names."""
    tables = getattr(manager().hook, f"{hooks.PROJECT}_{name}")()
    return {key: value for answer in reversed(tables) for key, value in answer.items()}
