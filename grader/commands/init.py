"""Writes a starter repository: handout, skeletons, the given package, the rubric and CI files."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from grader.commands import bundle, console, options
from grader.commands.handout import filled
from grader.languages.runner import language_of
from grader.model.assignment import Assignment, Item
from grader.model.checks import CheckKind
from grader.model.errors import UsageError
from grader.model.files import read_folder, write_whole
from grader.model.points import total
from grader.model.text import decode, texts
from grader.running.plan import make_plan

_PLAYING = """\
| `maze-grader play {0}` | Shows a run with your prints beside it; `--step` goes step by step |
"""
_DEBUGGING = """\
| `maze-grader play {0} --debug debug{1}` | Writes a script that repeats the run in a debugger |
"""
_SHORTEST_SECRET = 20  # characters of a hidden maze; anything shorter could be chance


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="no file in it is overwritten")
    options.add_assignment(parser)
    bundle.add_wheel(parser)


def run(given: Namespace) -> int:
    assignment = options.chosen_assignment(given)
    wheel = bundle.find_wheel(given.wheel)
    source = wheel.source if wheel else f"{bundle.HOME}/{bundle.WHEEL}"
    more, plugin_wheels = bundle.extras(assignment, given.plugin)
    source = " ".join(f'"{name}"' for name in (source, *more))  # cmd.exe knows no other quotes
    handed_out = student_files(assignment)
    item = max(reversed(assignment.items), key=lambda item: not item.manual).id
    bundle.refuse_leaks(assignment, handed_out)
    make_plan(assignment, "trial")  # so that a test file which does not load is refused now
    points = "".join(map(_row, assignment.items))
    readme = "CHECKING.md" if "README.md" in handed_out else "README.md"
    files = {
        readme: bundle.template(
            "README.md",
            assignment,
            title=assignment.title,
            wheel=source,
            points=points,
            item=item,
            handout="Read [HANDOUT.md](HANDOUT.md), then f" if "HANDOUT.md" in handed_out else "F",
            playing=_playing(assignment),
        ),
        ".gitignore": bundle.template("gitignore", assignment),
        ".github/workflows/check.yml": bundle.template("github.yml", assignment, wheel=source),
        ".gitlab-ci.yml": bundle.template("gitlab-ci.yml", assignment, wheel=source),
        **handed_out,
        **plugin_wheels,
        **bundle.installers(assignment),
        **(wheel.files if wheel else {}),
    }
    kept = [name for name in files if os.path.lexists(given.folder / name)]
    for name, content in files.items():
        if name not in kept:
            write_whole(given.folder / name, content)
    console.say(f"Wrote {len(files) - len(kept)} files in {given.folder}. Start with its {readme}.")
    if kept:
        console.say(f"These were there already, and were left as they are: {', '.join(kept)}")
    if not wheel:
        console.say(
            f"CI needs the grader's wheel in {given.folder / bundle.HOME}. {bundle.HOW_TO_BUILD}"
        )
    return 0


def _row(item: Item) -> str:
    title = f"{item.title} (marked by hand)" if item.manual else item.title
    extra = total(
        [item.points if item.bonus else 0, *(one.points for one in item.checks if one.bonus)]
    )
    points = f"{0 if item.bonus else item.points}{f', and {extra} extra' if extra else ''}"
    return f"| `{item.id}` | {title} | {points} |\n"


def _playing(assignment: Assignment) -> str:
    """Return the README's rows on `play`, for the last item whose runs can be watched."""
    for item in reversed(assignment.items):
        kinds = [type(check.kind) for check in item.checks if not check.kind.hidden]
        if kinds := [kind for kind in kinds if kind.runs_code and not kind.scores_each_case]:
            debugs = any(kind.debug_script is not CheckKind.debug_script for kind in kinds)
            rows = _PLAYING + _DEBUGGING if debugs else _PLAYING
            return rows.format(item.id, language_of(assignment).suffix)
    return ""


def student_files(assignment: Assignment) -> dict[str, bytes]:
    """Return the starter, the given packages, and the rubric with all that it names."""
    files = _starter(assignment) | {path: text.encode() for path, text in assignment.given.items()}
    for name in (name for name in files if name.endswith(".md") and b"{{rubric:" in files[name]):
        files[name] = filled(decode(files[name]), assignment).encode()
    return files | bundle.assignment_files(assignment, hidden=False)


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
    secrets = set(texts(assignment.dump(True))) - set(texts(assignment.dump(False)))
    for name, data in files.items():
        text = "".join(decode(data).split())
        seeded = name.endswith((".store/seed", "results.json", "facts/works.json"))
        if seeded or any(len(secret) >= _SHORTEST_SECRET and secret in text for secret in secrets):
            raise UsageError(
                f"{folder / name}: holds a hidden maze or seed. Move it out of the starter."
            )
    return files
