"""Imports Python files from memory, however a student has arranged them."""

import __future__

import builtins
import posixpath
import re
import sys
from _ast import PyCF_ONLY_AST
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

_standard_import = builtins.__import__
_COPY_MARK = re.compile(r"( ?\(\d+\)|-\d+|-[0-9a-f-]{36}| - copy| copy( \d+)?)$")


class Importer:
    """Each file is one module, named under `submission`, whatever name it is imported by.

    So a student's `random.py` never reaches the standard library's own imports.
    """

    def __init__(
        self,
        files: dict[str, str],
        shadows: list[str],
        given: set[str],
        left_out: dict[str, list[int]],
    ) -> None:
        self.files, self.given = files, given
        self.standard = sys.stdlib_module_names - set(shadows)
        self.left_out = left_out  # file -> indexes of top-level statements
        self.modules: dict[str, ModuleType] = {}
        self.entry = ""
        self._found_by_name: list[str] = []
        self.code: dict[str, CodeType] = {}
        self._index: dict[str, str] = {}  # a path in lower case, less .py -> file or folder
        for path in files:
            self._index[path[:-3].lower()] = path
        for path in files:
            self._index.setdefault(_COPY_MARK.sub("", path[:-3].lower()), path)
        self._folders = sorted({folder for path in files for folder in _ancestors(path)})
        for folder in self._folders:
            if folder.lower() not in self._index or f"{folder.lower()}/__init__" in self._index:
                self._index[folder.lower()] = folder

    def update(self, files: dict[str, str], left_out: dict[str, list[int]]) -> None:
        """Take another version of the same files. Those that are unchanged stay compiled."""
        for file, source in files.items():
            if (source, left_out.get(file)) != (self.files[file], self.left_out.get(file)):
                self.code.pop(file, None)
        self.files.update(files)
        self.left_out = left_out

    def fresh(self, path: str) -> ModuleType:
        """Forget every module of the student's, then import this one."""
        for name in (*map(_module_name, self.modules), *self._found_by_name):
            sys.modules.pop(name, None)
        self._found_by_name.clear()
        self.modules.clear()
        self.entry = path
        return self.module(path)

    def import_(
        self,
        name: str,
        globals: dict[str, Any] | None = None,
        locals: object = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        """Stands in for `__import__`."""
        file = (globals or {}).get("__file__")
        first, *rest = name.split(".")
        if file not in self.files or (not level and first in self.standard):
            return _standard_import(name, globals, None, fromlist or (), level)
        if level:
            folder = _ancestors(file)[:level][-1]
            top = self._member(folder, first) if first else self._package(folder)
        else:
            top = self._search(first, file)
            if top is None:
                return _standard_import(name)
        module = top
        for part in rest:
            module = module and self._submodule(module, part)
        if top is None or module is None:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        for part in fromlist or ():
            if not hasattr(module, part):
                self._submodule(module, part)
        return module if fromlist else top

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        """Lets `importlib.import_module` find a student's top-level module too."""
        module = None if "." in name or name in self.standard else self._search(name, self.entry)
        self._found_by_name += [name] * bool(module)
        loader: Any = self
        return ModuleSpec(name, loader, loader_state=module) if module else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        module: ModuleType = spec.loader_state
        return module

    def exec_module(self, module: ModuleType) -> None:
        """It has run already."""

    def _search(self, name: str, importer: str) -> ModuleType | None:
        for folder in (*_ancestors(importer), *self._folders):
            if module := self._member(folder, name):
                return module
        return None

    def _package(self, folder: str) -> ModuleType:
        name = posixpath.basename(folder)
        return sys.modules[name] if name in self.given else self.module(folder)

    def _member(self, folder: str, name: str) -> ModuleType | None:
        if name in self.given:
            return sys.modules[name]
        package = posixpath.basename(folder)
        if package in self.given and f"{package}.{name}" in sys.modules:
            return sys.modules[f"{package}.{name}"]
        path = self._index.get(posixpath.join(folder, name).lower())
        return None if path is None else self.module(path)

    def _submodule(self, package: ModuleType, name: str) -> ModuleType | None:
        folders = getattr(package, "__path__", [])
        if package.__name__ in self.given:  # a student may have put files of their own in it
            folders = [path for path in self._folders if posixpath.basename(path) in self.given]
            folders.append(package.__name__)
        for folder in folders:
            if module := self._member(folder, name):
                setattr(package, name, module)
                return module
        return None

    def module(self, path: str) -> ModuleType:
        """Return the module of a file or folder, which is executed the first time."""
        if path in self.modules:
            return self.modules[path]
        module = self.modules[path] = ModuleType(_module_name(path))
        sys.modules[module.__name__] = module
        file: str | None = path
        if path not in self.files:
            module.__path__ = [path]
            file = self._index.get(posixpath.join(path, "__init__").lower())
        if file:
            module.__file__ = file
            try:
                exec(self._compiled(file), vars(module))
            except BaseException:
                del self.modules[path]
                raise
        return module

    def _compiled(self, file: str) -> CodeType:
        if file not in self.code:
            source: Any = self.files[file]
            flags = 0
            if left_out := self.left_out.get(file):
                source = compile(source, file, "exec", PyCF_ONLY_AST, dont_inherit=True)
                source.body = [node for at, node in enumerate(source.body) if at not in left_out]
                flags = __future__.annotations.compiler_flag  # they may name what was left out
            self.code[file] = compile(source, file, "exec", flags, dont_inherit=True)
        return self.code[file]


def _module_name(path: str) -> str:
    return f"submission.{path.removesuffix('.py').replace('/', '.')}".rstrip(".")


def _ancestors(path: str) -> list[str]:
    """Return the folders that hold a file, innermost first. The outermost is ""."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in reversed(range(len(parts)))]
