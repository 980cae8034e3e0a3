"""Finds the installed packages that an assignment allows, with no folder of them on the path."""

import os
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from typing import Any


class Installed:
    def __init__(self, modules: dict[str, str], metadata: list[str]) -> None:
        self.modules, self.metadata = modules, metadata  # each name with its file; .dist-info paths

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in self.modules:
            return None
        if os.path.isdir(self.modules[name]):  # a package with no __init__.py
            spec = ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = [self.modules[name]]
            return spec
        from importlib.util import spec_from_file_location

        return spec_from_file_location(name, self.modules[name])

    def find_distributions(self, context: Any) -> Iterator[Any]:
        """Lets a package learn its version, and pytest find the plugins among them."""
        from importlib.metadata import Distribution

        wanted = (context.name or "").lower().replace("-", "_").replace(".", "_")
        for path in self.metadata:
            if wanted in ("", os.path.basename(path).partition("-")[0].lower().replace(".", "_")):
                yield Distribution.at(path)


def allow_libraries(modules: dict[str, str], metadata: list[str]) -> None:
    """Let these be imported, ahead of any file of the student's that has the same name."""
    finder: Any = Installed(modules, metadata)
    sys.meta_path.insert(0, finder)
