"""Gives Python's import system files that are held in memory, as `zipimport` gives it a zip's."""

import posixpath
import re
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

_PACKAGE = "submission"  # holds a file that cannot be imported under its own name
_RELATIVE_IMPORT = re.compile(r"from[ \t]+(\.+)[\w. \t]*import\b")


class Given:
    """Imports the given packages."""

    def __init__(self, files: dict[str, str]) -> None:
        self.files = files
        self.paths = {
            path[:-3].removesuffix("/__init__").replace("/", "."): path for path in sorted(files)
        }

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in self.paths:
            return None
        loader: Any = self
        return ModuleSpec(name, loader, is_package=self.paths[name].endswith("/__init__.py"))

    def create_module(self, spec: ModuleSpec) -> None:
        """The default will do."""

    def exec_module(self, module: ModuleType) -> None:
        path = self.paths[module.__name__]
        exec(compile(self.files[path], f"<given {path}>", "exec"), vars(module))


class Work:
    """Imports the student's files, from the folder of the one that is run and those above it."""

    def __init__(self, taken: set[str], given: set[str]) -> None:
        self.modules: dict[str, ModuleType] = {}
        self._taken, self._given = taken, given  # names that are not theirs; the given packages
        self._sources: dict[str, str] = {}
        self._code: dict[str, tuple[str, CodeType]] = {}  # of each file, with its source
        self._paths: dict[str, str] = {}  # where a file can be imported from -> the file
        self._folders: set[str] = set()
        self._roots: list[str] = []
        self._entries: dict[str, tuple[str, list[str]]] = {}  # file -> its name and its roots

    def take(self, sources: dict[str, str], aliases: dict[str, str], shadows: list[str]) -> None:
        """Take the files, or another version of them. Those that are unchanged stay compiled."""
        self._sources, self._paths = sources, {file: file for file in sources} | aliases
        self._folders = {folder for path in self._paths for folder in _ancestors(path)}
        self._entries.clear()
        for name in self._taken.intersection(shadows):
            self._taken.remove(name)
            sys.modules.pop(name, None)

    def fresh(self, file: str) -> ModuleType | None:
        """Forget every module of the student's, then import this file, if one is named."""
        for name in self.modules:
            sys.modules.pop(name, None)
        self.modules.clear()
        if not file:
            return None
        if file not in self._entries:
            self._entries[file] = self._name_of(file), _ancestors(file)
        name, self._roots = self._entries[file]
        if "." in name and not name.startswith(f"{_PACKAGE}:"):
            return import_module(name)
        module = sys.modules[name] = ModuleType(name)  # the same as importing it, but quicker
        module.__spec__, module.__package__ = self._spec(name, file), ""
        self.exec_module(module)
        return module

    def find_spec(self, name: str, path: Any, target: object = None) -> ModuleSpec | None:
        *parents, last = name.split(".")
        if name == _PACKAGE:
            return self._spec(name, "", "")
        if (parents or [last])[0] in self._taken:
            return None
        folders = list(path) if parents else self._roots
        if parents and parents[-1] in self._given:  # a student may put files of their own in it
            folders = sorted(f for f in self._folders if posixpath.basename(f) == parents[-1])
        places = [posixpath.join(folder, last) for folder in folders]
        for place in places if last not in self._given or parents else ():
            if (file := self._paths.get(f"{place}/__init__.py")) is not None:
                return self._spec(name, file, place)
            if (file := self._paths.get(f"{place}.py")) is not None:
                return self._spec(name, file)
        # Their copy of a given package is never run, wherever they keep it: `src.maze` is `maze`.
        for at, part in enumerate([*parents, last]):
            if at and part in self._given:
                loader: Any = self
                return ModuleSpec(name, loader, loader_state=name.split(".", at)[at])
        portions = [place for place in places if place in self._folders]
        return self._spec(name, "", *portions) if portions and last not in self._given else None

    def create_module(self, spec: ModuleSpec) -> None:
        """The default will do."""

    def exec_module(self, module: ModuleType) -> None:
        spec = module.__spec__
        assert spec
        self.modules[spec.name] = module
        if spec.loader_state:
            sys.modules[spec.name] = import_module(spec.loader_state)
        elif file := spec.origin:
            module.__file__, module.__loader__, source = file, spec.loader, self._sources[file]
            if self._code.get(file, (None,))[0] != source:
                self._code[file] = source, compile(source, file, "exec", dont_inherit=True)
            exec(self._code[file][1], vars(module))

    def get_source(self, name: str) -> str:
        """Return the text of a module, for `inspect` and `traceback`."""
        return self._sources[vars(self.modules[name])["__file__"]]

    def _spec(self, name: str, file: str, *folders: str) -> ModuleSpec:
        loader: Any = self
        spec = ModuleSpec(name, loader, origin=file or None, is_package=bool(folders))
        spec.submodule_search_locations = list(folders) or None
        return spec

    def _name_of(self, file: str) -> str:
        """Return the name of a file when it is run: with its packages, if it imports from them."""
        *folders, stem = file.removesuffix(".py").removesuffix("/__init__").split("/")
        dots = _RELATIVE_IMPORT.findall(self._sources[file])
        levels = max(map(len, dots), default=0) - file.endswith("/__init__.py")
        plain = not any("." in part for part in (*folders, stem))
        if plain and (dots or file.endswith("/__init__.py")):
            inside = levels <= len(folders) and (folders or [stem])[0] not in self._taken
            return ".".join([*folders, stem] if inside and folders else [_PACKAGE, *folders, stem])
        return f"{_PACKAGE}:{file}" if stem in self._taken | self._given or not plain else stem


def _ancestors(path: str) -> list[str]:
    """Return the folders that hold a file, innermost first. The outermost is ""."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in reversed(range(len(parts)))]
