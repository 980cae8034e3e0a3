"""The plugin manager. Our own features are registered as anyone's are."""

import inspect
import sys
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pluggy

from grader.model import hooks
from grader.model.errors import UsageError
from grader.model.files import PACKAGE, digest

BUILT_IN = (
    "grader.tasks.mazes.catalogue",
    "grader.tasks.mazes.generators",
    "grader.checks.plugin",
    "grader.tasks.maze_pset.plugin",
    "grader.tasks.path_lab.plugin",
    "grader.lms.downloads.folders",
    "grader.lms.canvas:CANVAS",
    "grader.lms.moodle:MOODLE",
    "grader.lms.blackboard:BLACKBOARD",
    "grader.lms.brightspace:BRIGHTSPACE",
    "grader.lms.gradescope:GRADESCOPE",
    "grader.languages.python.plugin",
    "grader.languages.java.plugin",
    "grader.running.plugin",
    "grader.views.plugin",
)


@cache
def manager() -> pluggy.PluginManager:
    """Return the manager, with the built-in plugins and those that are installed."""
    plugins = pluggy.PluginManager(hooks.PROJECT)
    plugins.add_hookspecs(hooks)
    for name in BUILT_IN:
        plugins.register(resolve_name(name), name.partition(":")[0])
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


@cache
def code_hash() -> str:
    """Return a hash of the grader's own code and that of every plugin."""
    folders, files = [PACKAGE], set()
    for plugin, _ in manager().list_plugin_distinfo():
        module = inspect.getmodule(plugin)
        top = sys.modules[module.__name__.partition(".")[0]] if module else None
        if file := getattr(top, "__file__", None):
            if hasattr(top, "__path__"):
                folders.append(Path(file).parent)
            files.add(Path(file))
    found = (path for folder in folders for path in folder.rglob("*"))
    files |= {path for path in found if path.suffix in (".py", ".java")}
    files -= set(PACKAGE.glob("data/**/*"))
    return digest(*sorted(path.read_bytes().replace(b"\r\n", b"\n") for path in files))
