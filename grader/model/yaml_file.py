"""YAML text -> Node, within limits, and back."""

import base64
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from grader.model.errors import UsageError
from grader.model.files import read_bytes
from grader.model.node import Node
from grader.model.text import decode

MAX_BYTES = 1024 * 1024
MAX_DEPTH = 30
MAX_VALUES = 100_000  # with every alias written out


def read_yaml(path: Path) -> Node:
    """Return the document in a file."""
    return parse_yaml(yaml_text(path), path)


def yaml_text(path: Path) -> str:
    """Return a file's text, with plain spaces for the no-break ones that pasting leaves."""
    return decode(read_bytes(path, MAX_BYTES)).replace("\xa0", " ")


def parse_yaml(
    text: str,
    file: Path,
    max_values: int = MAX_VALUES,
    skip: tuple[str, ...] = (),
    if_empty: dict[str, Node] | None = None,
) -> Node:
    """Return the one document in the text, less the values of the keys to skip."""
    # Building from events, not with `safe_load`, keeps line numbers and sees duplicate keys.
    events = yaml.parse(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    builder = _Builder(events, file, max_values, skip)
    try:
        documents = [
            builder.build(next(events), "", 0)
            for event in events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
    except yaml.YAMLError as error:
        raise UsageError(_syntax_message(error, text, file)) from None
    documents = [node for node in documents if node.value is not None]
    if not documents and if_empty is not None:
        return Node(if_empty, file, 1)
    if not documents:
        raise UsageError(f"{file}:1: the file is empty. Check that it is the right one.")
    if len(documents) > 1:
        raise documents[1].error("a second document starts here. Remove the `---` above it.")
    return documents[0]


def _syntax_message(error: yaml.YAMLError, text: str, file: Path) -> str:
    if mark := getattr(error, "problem_mark", None):
        line = mark.line
    else:
        line = text.encode()[: getattr(error, "position", 0)].count(b"\n")
    problem = getattr(error, "problem", None) or getattr(error, "reason", "unreadable")
    written = "".join(text.split("\n")[line : line + 1])
    fix = "Check the indentation, and put quotes round text that holds `: ` or `#`."
    if "\t" in written:
        fix = "Indent with spaces, not tabs."
    return f"{file}:{line + 1}: this is not valid YAML ({problem}). {fix}"


class _Builder:
    def __init__(
        self, events: Iterator[Any], file: Path, max_values: int, skip: tuple[str, ...]
    ) -> None:
        self.events, self.file, self.max_values = events, file, max_values
        self.skip = skip
        self.anchors: dict[str, tuple[Node, int]] = {}
        self.values = 0

    def build(self, event: Any, key: str, depth: int) -> Node:
        node = Node(None, self.file, event.start_mark.line + 1, key)
        before = self.values
        self.values += 1
        if depth > MAX_DEPTH:
            raise node.error(f"nested more than {MAX_DEPTH} deep. Flatten it.")
        if isinstance(event, yaml.ScalarEvent):
            node.value = _scalar(event, node)
            node.blank = node.value is None and not event.value
            node.line += event.style in ("|", ">")
        elif isinstance(event, yaml.SequenceStartEvent):
            node.value = []
            while not isinstance(inner := next(self.events), yaml.SequenceEndEvent):
                node.value.append(self.build(inner, f"{key}[{len(node.value) + 1}]", depth + 1))
        elif isinstance(event, yaml.MappingStartEvent):
            node.value = self._mapping(key, depth)
        elif event.anchor in self.anchors:
            target, size = self.anchors[event.anchor]
            node.value, node.line = target.value, target.line
            self.values += size
            if depth + _height(target) > MAX_DEPTH:
                raise node.error(f"nested more than {MAX_DEPTH} deep. Flatten it.")
        else:
            raise node.error(f"no anchor &{event.anchor} comes before this alias. Add one.")
        if self.values > self.max_values:
            raise node.error(f"over {self.max_values:,} values, aliases included. Use fewer.")
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self.anchors[event.anchor] = node, self.values - before
        return node

    def _mapping(self, key: str, depth: int) -> dict[str, Node]:
        own: dict[str, Node] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            label = self.build(event, key, depth + 1)
            name = label.text()
            label.key = f"{key}.{name}" if key else name
            if name in own:
                raise label.error(f"duplicate key, also on line {own[name].line}. Remove one.")
            own[name] = value = self.build(next(self.events), label.key, depth + 1)
            if name in self.skip:
                value.value = None
            if not isinstance(value.value, str):
                value.line = label.line
        for merged in own.pop("<<").sequence() if "<<" in own else ():
            own = merged.mapping() | own
        return own


def _height(node: Node) -> int:
    inner = node.value.values() if isinstance(node.value, dict) else node.value
    return 0 if inner is None or isinstance(inner, str) else 1 + max(map(_height, inner), default=0)


def _scalar(event: Any, node: Node) -> str | None:
    if event.tag in ("!binary", "tag:yaml.org,2002:binary"):  # how Ruby writes some names
        try:
            return decode(base64.b64decode(event.value))
        except ValueError:
            raise node.error("this is not valid base64. Export the file again.") from None
    if not event.style and event.value in ("", "~", "null", "Null", "NULL"):
        return None
    return str(event.value)


def dump_yaml(data: object) -> str:
    """Return YAML that a person can read: in order, with drawings as blocks."""

    class Dumper(yaml.SafeDumper):
        def represent_str(self, data: str) -> yaml.ScalarNode:
            style = "|" if "\n" in data else None
            kind = "int" if data.isascii() and data.isdigit() and data[0] != "0" else "str"
            return self.represent_scalar(f"tag:yaml.org,2002:{kind}", data, style)

    Dumper.add_representer(str, Dumper.represent_str)
    return yaml.dump(data, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=100)
