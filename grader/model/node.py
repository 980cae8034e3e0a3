"""A value from a YAML file that knows where it was written."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from grader.model.errors import UsageError, suggest
from grader.model.points import from_hundredths
from grader.model.text import one_line


@dataclass(slots=True)
class Node:
    """Scalars stay text until a reader asks for a type, so `no` and `007` mean what they say."""

    value: str | list[Node] | dict[str, Node] | None
    file: Path
    line: int  # of a block of text, the line on which the text starts
    key: str = ""  # the way here, such as items.dig.points
    blank: bool = False  # nothing at all was written, not even `null`
    is_path: bool = False  # it has been read as one, so what it names is part of the assignment

    def error(self, problem: str, *, below: int = 0) -> UsageError:
        """Return an error that names this value's file, line and key."""
        key = f" {self.key}:" if self.key else ""
        return UsageError(f"{self.file}:{self.line + below}:{key} {problem}")

    def mapping(self) -> dict[str, Node]:
        """Return the keys and values. A key with no value counts as absent."""
        if not isinstance(self.value, dict):
            raise self._expected("lines of `key: value`")
        return {key: node for key, node in self.value.items() if node.value is not None}

    def only(self, *keys: str) -> Node:
        """Return this mapping, after making sure that it has no other keys."""
        for key, node in self.value.items() if isinstance(self.value, dict) else ():
            if key not in keys:
                raise node.error(f"unknown key '{one_line(key)}'. {suggest(key, keys)}")
        self.mapping()
        return self

    def __contains__(self, key: str) -> bool:
        return key in self.mapping()

    def __getitem__(self, key: str) -> Node:
        if key not in self:
            raise self.error(f"'{key}' is missing. Add a line `{key}: ...`.")
        return self.mapping()[key]

    def get(self, key: str, default: str | list[Node] | dict[str, Node]) -> Node:
        """Return the value of a key, or the default as it would be written."""
        return self.mapping().get(key) or replace(self, value=default, key=f"{self.key}.{key}")

    def sequence(self) -> list[Node]:
        """Return the entries of a list. A single value is a list of one."""
        return self.value if isinstance(self.value, list) else [self]

    def text(self) -> str:
        """Return a scalar as it was written."""
        if not isinstance(self.value, str):
            raise self._expected("text")
        return self.value

    def path(self) -> Path:
        """Return an absolute path. It is written relative to the file that holds it."""
        self.is_path = True
        return Path(os.path.abspath(self.file.parent / self.text().replace("\\", "/")))

    def choice(self, choices: Collection[str]) -> str:
        """Return one of the choices."""
        word = self.text().strip()
        if word not in choices:
            raise self.error(f"'{one_line(word)}' is not known. {suggest(word, choices)}")
        return word

    def flag(self) -> bool:
        """Return true or false."""
        word = self.text().strip().lower()
        if word not in ("true", "yes", "on", "false", "no", "off"):
            raise self._expected("true or false")
        return word in ("true", "yes", "on")

    def number(self, low: float = 0, high: float = 1_000_000, unit: str = "") -> float:
        """Return a number with at most two decimals, followed by the unit if there is one."""
        pattern = rf"([-+]?(?:\d{{1,9}}(?:\.\d{{0,2}}0*)?|\.\d\d?))\s*{unit}"
        match = isinstance(self.value, str) and re.fullmatch(pattern, self.value.strip())
        if not match or not low <= float(match[1]) <= high:
            raise self._expected(
                f"a number from {low}{unit} to {high}{unit}, with at most two decimals"
            )
        return from_hundredths(round(float(match[1]) * 100))

    def integer(self, low: int = 0, high: int = 1_000_000) -> int:
        """Return a whole number."""
        number = self.number(low, high)
        if number != int(number):
            raise self._expected("a whole number")
        return int(number)

    def require_format(self, newest: int) -> None:
        """Refuse a file whose `format` this release cannot read. Without one it is format 1."""
        version = self.get("format", "1")
        if version.integer(1) > newest:
            raise version.error(f"this release reads formats up to {newest}. Upgrade maze-grader.")

    @classmethod
    def of(cls, plain: Any, file: Path) -> Node:
        """Return the node that `plain` made this data from."""
        if isinstance(plain, dict):
            plain = {key: cls.of(value, file) for key, value in plain.items()}
        elif isinstance(plain, list):
            plain = [cls.of(value, file) for value in plain]
        return cls(plain, file, 1)

    def plain(self) -> Any:
        """Return the value as dicts, lists and strings."""
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.mapping().items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value

    def _expected(self, what: str) -> UsageError:
        kinds = {dict: "`key: value` lines", list: "a list", type(None): "nothing"}
        found = kinds.get(type(self.value)) or f"'{one_line(str(self.value), 40)}'"
        return self.error(f"expected {what}, but found {found}.")
