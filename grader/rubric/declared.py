"""What a check reads. It is hashed, sent to workers and handed out by this one declaration."""

import os
from pathlib import Path

from grader.model.checks import CheckKind
from grader.model.files import read_bytes, read_folder
from grader.model.node import Node

_MOST_BYTES = 10 * 1024 * 1024


def declared_files(node: Node, kind: CheckKind) -> tuple[dict[str, bytes], dict[str, list[str]]]:
    """Return the check's files by relative path, and the paths that each of its options names.

    An option is a path if the check has read it as one.
    """
    named = {
        key: [entry.path() for entry in option.sequence()]
        for key, option in node.mapping().items()
        if option.sequence() and all(entry.is_path for entry in option.sequence())
    }
    paths = [path for some in named.values() for path in some]
    files = dict(kind.files)
    for path in paths:
        if path.is_file():
            files.setdefault(path, read_bytes(path, _MOST_BYTES))
        elif not kind.files:
            files |= {path / name: content for name, content in read_folder(path).items()}
    top = os.path.commonpath([path.parent for path in (*files, *paths)] or [Path()])

    def relative(path: Path) -> str:
        return path.relative_to(top).as_posix()

    contents = {relative(path): content for path, content in sorted(files.items())}
    return contents, {key: list(map(relative, some)) for key, some in named.items()}
