"""Writes a small course folder that works as it stands, for you to change into your own."""

import os
import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from grader.commands import console
from grader.commands.verify import with_local_folders
from grader.model.errors import UsageError
from grader.model.files import read_folder, write_whole
from grader.model.text import typed
from grader.rubric.extends import built_in
from grader.rubric.load import load_assignment

_FILE = "assignment.yaml"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--extends", choices=list(built_in()), help="start from a built-in")


def run(given: Namespace) -> int:
    folder: Path = given.folder
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder}: is not an empty folder. Name a new one.")
    id = re.sub(r"[^\w-]+", "-", folder.resolve().name).strip("-") or "assignment"
    files = read_folder(Path(__file__).with_name("templates") / "new")
    files = {name.removesuffix(".in"): content for name, content in files.items()}
    text = files[_FILE].decode().replace("id: stack", f'id: "{id}"')
    if given.extends:
        text, files = _extended(given.extends, text, files)
    for name, content in (files | {_FILE: text.encode()}).items():
        write_whole(folder / name, content)
    option = f"--assignment {typed((folder / _FILE).as_posix())}"
    console.say(f"Wrote {folder}. Start with its {_FILE}, and after each change run:")
    console.say(f"  maze-grader verify {option}")
    return 0


def _extended(name: str, text: str, files: dict[str, bytes]) -> tuple[str, dict[str, bytes]]:
    """Return the YAML and files of the built-in, with the example as one more item if it can be."""
    base = with_local_folders(load_assignment(name))
    text = re.sub(
        r"(?m)^(title|points): .*\n",
        "",
        text.replace("format: 1\n", f"format: 1\nextends: {name}\n"),
    )
    if base.language != "python":
        text, files = f"{text.partition('items:')[0]}# Write here only what should differ.\n", {}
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
