"""The plugin manager. Our own features are registered as anyone's are."""

from functools import cache
from importlib import import_module
from typing import Any

import pluggy

from grader.model import hooks
from grader.model.errors import UsageError

BUILT_IN = (
    "grader.tasks.mazes.catalogue",
    "grader.tasks.mazes.generators",
    "grader.checks.plugin",
    "grader.tasks.maze_pset.plugin",
    "grader.tasks.path_lab.plugin",
    "grader.lms.downloads.folders",
    "grader.lms.canvas",
    "grader.lms.moodle",
    "grader.lms.blackboard",
    "grader.lms.brightspace",
    "grader.lms.gradescope",
    "grader.languages.python.plugin",
    "grader.languages.java.plugin",
    "grader.running.plugin",
    "grader.views.plugin",
    "grader.lms.gradebooks.systems",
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
