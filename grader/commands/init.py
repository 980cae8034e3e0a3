"""Writes a starter repository: handout, skeletons, the given package, the rubric and CI files."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from grader.commands import bundle, console, options
from grader.core.assignment import Assignment
from grader.core.errors import UsageError
from grader.core.files import read_folder, write_whole
from grader.core.text import decode

_SHORTEST_SECRET = 20  # characters of a hidden maze; anything shorter could be chance


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="no file in it is overwritten")
    options.add_assignment(parser)
    bundle.add_wheel(parser)


def run(given: Namespace) -> int:
    assignment = options.chosen_assignment(given)
    wheel = bundle.find_wheel(given.wheel)
    source = f"'{wheel.source}'" if wheel else f"{bundle.HOME}/maze_grader-*.whl"
    points = "".join(
        f"| `{item.id}` | {item.title} | {item.points} |\n" for item in assignment.items
    )
    files = {
        "README.md": bundle.template(
            "README.md",
            assignment,
            title=assignment.title,
            wheel=source.replace("'", '"'),
            points=points,
            item=assignment.items[-1].id,
        ),
        ".gitignore": bundle.template("gitignore", assignment),
        ".github/workflows/check.yml": bundle.template("github.yml", assignment, wheel=source),
        ".gitlab-ci.yml": bundle.template("gitlab-ci.yml", assignment, wheel=source),
        **_starter(assignment),
        **{path: text.encode() for path, text in assignment.given.items()},
        **bundle.assignment_files(assignment, hidden=False),
        **(wheel.files if wheel else {}),
    }
    kept = [name for name in files if os.path.lexists(given.folder / name)]
    for name, content in files.items():
        if name not in kept:
            write_whole(given.folder / name, content)
    console.say(
        f"Wrote {len(files) - len(kept)} files in {given.folder}. Start with its README.md."
    )
    if kept:
        console.say(f"These were there already, and were left as they are: {', '.join(kept)}")
    if not wheel:
        console.say(
            f"CI needs the grader's wheel in {given.folder / bundle.HOME}. {bundle.HOW_TO_BUILD}"
        )
    return 0


def _starter(assignment: Assignment) -> dict[str, bytes]:
    """Return the instructor's starter files, unless they would give away what they must not."""
    folder = assignment.folders.get("starter")
    if not (folder and folder.is_dir()):
        raise UsageError(f"{assignment.id} has no starter folder. Name one with `starter:`.")
    for key in ("solution", "samples"):
        other = assignment.folders.get(key)
        if other and other.resolve().is_relative_to(folder.resolve()):
            raise UsageError(f"{folder}: the starter holds the {key}. Move that out of it.")
    files = read_folder(folder)
    secrets = set(bundle.texts(assignment.dump(True))) - set(bundle.texts(assignment.dump(False)))
    for name, data in files.items():
        text = "".join(decode(data).split())
        seeded = name.endswith((".store/seed", "results.json"))
        if seeded or any(len(secret) >= _SHORTEST_SECRET and secret in text for secret in secrets):
            raise UsageError(
                f"{folder / name}: holds a hidden maze or seed. Move it out of the starter."
            )
    return files
