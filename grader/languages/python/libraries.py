"""Installed packages that a child may import, with all that they depend on."""

import re
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement


class Libraries(NamedTuple):
    modules: dict[str, str]  # each top-level name, with the file that is imported for it
    paths: list[str]  # all that must be readable
    commands: dict[str, str]  # each that they install, with its `module:function`

    @property
    def metadata(self) -> list[str]:
        """The folders that describe them."""
        return [path for path in self.paths if path.endswith(".dist-info")]


def distribution_of(name: str) -> metadata.Distribution | None:
    """Return the installed package of that name, or that has a module of that name."""
    try:
        return metadata.distribution(name)
    except (metadata.PackageNotFoundError, ValueError):
        owners = metadata.packages_distributions().get(name)
        return metadata.distribution(owners[0]) if owners else None


@cache
def libraries(names: tuple[str, ...]) -> Libraries:
    """Return what these packages and their dependencies are made of."""
    found, waiting = Libraries({}, [], {}), list(names)
    for name in waiting:
        distribution = distribution_of(name)
        if not distribution or distribution.name == "maze-grader":
            continue  # the grader's own folder holds the rubrics
        for needed in map(Requirement, distribution.requires or ()):
            wanted = not needed.marker or needed.marker.evaluate({"extra": ""})
            if wanted and needed.name not in waiting:
                waiting.append(needed.name)
        scripts = distribution.entry_points.select(group="console_scripts")
        found.commands.update({script.name: f"{script.module}:{script.attr}" for script in scripts})
        # Its list of files is read as text: `files` would ask the disk about each of thousands.
        listed = distribution.read_text("RECORD") or distribution.read_text("top_level.txt") or ""
        tops = {re.split("[/,]", line)[0] for line in listed.splitlines()} - {
            "..",
            "__pycache__",
            "",
        }
        for top in sorted(tops):
            path = Path(str(distribution.locate_file(top)))
            found.paths.append(str(path))
            module = top.partition(".")[0]
            if module.isidentifier() and (spec := find_spec(module)):
                found.modules[module] = spec.origin or str(path)
    return found
