"""Writes a small course folder that works as it stands, for you to change into your own."""

import os
import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from grader.commands import console
from grader.commands.verify import with_local_folders
from grader.model.assignment import Assignment
from grader.model.errors import UsageError
from grader.model.files import read_folder, write_whole
from grader.model.text import typed
from grader.rubric.extends import built_in
from grader.rubric.load import load_assignment

_FILE = "assignment.yaml"
_AS_JUNIT_4 = {b"junit.jupiter.api.Assertions": b"junit.Assert", b"junit.jupiter.api": b"junit"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--extends", choices=list(built_in()), help="start from a built-in")
    parser.add_argument("--language", choices=("python", "java"), help="(default: python)")
    parser.add_argument(
        "--kind",
        choices=("tests", "program", "referee"),
        default="tests",
        help="pytest or JUnit tests (the default), a program that reads and prints, or a referee",
    )


def run(given: Namespace) -> int:
    folder: Path = given.folder
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder}: is not an empty folder. Name a new one.")
    id = re.sub(r"[^\w-]+", "-", folder.resolve().name).strip("-") or "assignment"
    base = with_local_folders(load_assignment(given.extends)) if given.extends else None
    if base and given.language not in (None, base.language):
        raise UsageError(f"{base.id} is in {base.language}. Leave --language out, or change one.")
    language = base.language if base else given.language or "python"
    files = _template(language, given.kind)
    text = re.sub(r"(?m)^id: .*", f'id: "{id}"', files[_FILE].decode())
    if base:
        with_example = given.kind != "tests" or language == "python" or bool(_installed_junit())
        text, files = _extended(base, text, files if with_example else {})
    for name, content in (files | {_FILE: text.encode()}).items():
        write_whole(folder / name, content)
    option = f"--assignment {typed((folder / _FILE).as_posix())}"
    console.say(f"Wrote {folder}. Start with its {_FILE}, and after each change run:")
    console.say(f"  maze-grader verify {option}")
    return 0


def _template(language: str, kind: str) -> dict[str, bytes]:
    """Return its files. The tests are for JUnit 5, unless only JUnit 4 is installed."""
    home = Path(__file__).with_name("templates") / "new"
    files = read_folder(home / kind) | read_folder(home / f"{language}-{kind}")
    for old, new in _AS_JUNIT_4.items() if language == "java" and _installed_junit() == 4 else ():
        files = {name: content.replace(old, new) for name, content in files.items()}
    return {
        name.removesuffix(".in") if name.count(".") > 1 else name: files[name] for name in files
    }


def _installed_junit() -> int | None:
    from grader.languages.java.jars import is_installed

    return next((version for version in (5, 4) if is_installed(f"junit{version}")), None)


def _extended(base: Assignment, text: str, files: dict[str, bytes]) -> tuple[str, dict[str, bytes]]:
    """Return the YAML and files of the built-in, with these files' example as one more item."""
    text = re.sub(
        r"(?m)^(title|points): .*\n",
        "",
        text.replace("format: 1\n", f"format: 1\nextends: {base.id}\n"),
    )
    if not files:
        text = f"{text.partition('items:')[0]}# Write here only what should differ.\n"
    copied = {
        f"{key}/{path}": content
        for key in ("starter", "solution")
        for path, content in read_folder(base.folders[key]).items()
    }
    handout = copied["starter/HANDOUT.md"] + files.get("starter/HANDOUT.md", b"").replace(
        b"# ", b"\n## ", 1
    )
    if not any(path.startswith("solution/") for path in files | copied):
        copied["solution/README.md"] = b"Put your model solution here.\n"
    return text, files | copied | {"starter/HANDOUT.md": handout}
