"""What `init` and `package` both hand out: the assignment in one piece, and the grader's wheel."""

import copy
import json
import re
import sys
import zipfile
from argparse import ArgumentParser
from dataclasses import dataclass
from glob import glob
from importlib import metadata
from pathlib import Path
from string import Template
from urllib.parse import urlsplit
from urllib.request import url2pathname

from grader import __version__
from grader.commands.leaks import leaks
from grader.languages.runner import language_of
from grader.model import plugins
from grader.model.assignment import Assignment
from grader.model.errors import UsageError
from grader.model.files import read_bytes
from grader.model.text import texts
from grader.model.yaml_file import dump_yaml
from grader.rubric.load import CHECK_KEYS, STUDENT_FILE
from grader.running.plan import prepare_checks, starter_code

HOME = ".maze-grader"  # hidden, so that nothing in it is taken for the student's work
HOW_TO_BUILD = "Build one in the grader's repository with `pip wheel --no-deps -w dist .`"
WHEEL = f"maze_grader-{__version__}-py3-none-any.whl"
_WHEEL_NAME = r"maze_grader-[\w.+]+-py3-none-any\.whl"


@dataclass
class Wheel:
    source: str  # for pip: a URL, or a path within the bundle
    files: dict[str, bytes]


def add_wheel(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--wheel",
        metavar="FILE_OR_URL",
        help="the grader's wheel, or its folder (default: the one that this was installed from)",
    )
    parser.add_argument(
        "--plugin", action="append", default=[], type=Path, metavar="WHEEL",
        help="the wheel of a plugin that the assignment uses; may be repeated",
    )  # fmt: skip


def find_wheel(given: str | None) -> Wheel | None:
    """Return the wheel to install from. Never a bare name, which could be a stranger's package."""
    source = given or _installed_from()
    if not source:
        return None
    if re.match("https?://", source):
        if not re.fullmatch(rf"https://[\w.:/%~+-]+/{_WHEEL_NAME}(#sha256=\w+)?", source, re.ASCII):
            raise UsageError(f"{source}: give an https URL that ends in the wheel's own file name.")
        return Wheel(source, {})
    # cmd.exe leaves a wildcard to the program.
    path = Path(max(glob(source), default=source) if "*" in source else source)
    path = path / WHEEL if path.is_dir() else path
    data = read_bytes(path, 50 * 1024 * 1024)
    if not (re.fullmatch(_WHEEL_NAME, path.name) and zipfile.is_zipfile(path)):
        raise UsageError(f"{path}: this is not a maze-grader wheel. {HOW_TO_BUILD}")
    return Wheel(f"{HOME}/{path.name}", {f"{HOME}/{path.name}": data})


def _installed_from() -> str | None:
    try:
        url = json.loads(metadata.distribution("maze-grader").read_text("direct_url.json") or "")[
            "url"
        ]
    except (metadata.PackageNotFoundError, ValueError):
        return None
    path = Path(url2pathname(urlsplit(url).path))
    return (
        str(path) if url.startswith("file:") and path.is_file() and path.suffix == ".whl" else None
    )


def assignment_files(assignment: Assignment, hidden: bool) -> dict[str, bytes]:
    """Return the rubric and all that it names. Without `hidden`, nothing secret is in them."""
    prepare_checks(assignment)
    document = copy.deepcopy(assignment.dump(hidden))
    files = {f"{HOME}/given/{path}": source.encode() for path, source in assignment.given.items()}
    if files:
        document["given"] = f"{HOME}/given"
    if hidden and assignment.slip_costs is not None and (starter := starter_code(assignment)):
        document["starter"] = f"{HOME}/starter"  # whose own lines are no slips
        files |= {f"{HOME}/starter/{path}": source.encode() for path, source in starter.items()}
    if assignment.libraries and language_of(assignment).libraries_are_files:
        document["libraries"] = [f"{HOME}/lib/{name}" for name in assignment.libraries]
        files |= dict(zip(document["libraries"], assignment.libraries.values(), strict=True))
    elif assignment.libraries:
        document["libraries"] = list(assignment.libraries)
    for item in assignment.items:
        written = document["items"][item.id]
        if not hidden:
            written.pop("deductions", None)  # they may say what the answer is
        moves = any(check.paths or check.kind.scores_each_case for check in item.checks)
        defaults = written.pop("defaults", {}) if moves else {}
        for check in item.checks:
            known = {*CHECK_KEYS, *check.kind.options}
            own = {key: value for key, value in defaults.items() if key in known}
            own = written["checks"][check.id] = own | written["checks"][check.id]
            if check.kind.hidden and not hidden:  # only its points are told
                told = {key: own[key] for key in own if key in ("kind", "title", "points", "bonus")}
                written["checks"][check.id] = told | {"hidden": "true"}
                continue
            folder, contents = f"{HOME}/checks/{item.id}.{check.id}", check.files
            for key, paths in check.paths.items():
                moved = [f"{folder}/{path}" for path in paths]
                own[key] = moved if isinstance(own[key], list) else moved[0]
            if handout := check.kind.handed_out(hidden):
                contents = handout.files
                for key in (*check.paths, *handout.drops):
                    own.pop(key, None)
                own |= {key: f"{folder}/{path}" for key, path in handout.paths.items()}
                own |= {"hidden": "true"} if check.kind.hidden else {}
            files |= {f"{folder}/{name}": content for name, content in contents.items()}
    heading = "# The rubric that `maze-grader check` uses. Changing it does not change your grade."
    return files | {STUDENT_FILE: f"{heading}\n{dump_yaml(document)}".encode()}


def installers(assignment: Assignment) -> dict[str, bytes]:
    """Return the scripts with which CI and the packages install the language's own tools."""
    scripts = language_of(assignment).installing().items()
    return {f"{HOME}/{name}": text.encode() for name, text in scripts if text.startswith("#!")}


def extras(assignment: Assignment, wheels: list[Path]) -> tuple[list[str], dict[str, bytes]]:
    """Return what pip must install beside the grader, and the plugins' wheels to hand out."""
    files = {f"{HOME}/{path.name}": read_bytes(path, 50 * 1024 * 1024) for path in wheels}
    for path in wheels:
        if path.suffix != ".whl" or not zipfile.is_zipfile(path):
            raise UsageError(f"{path}: this is not a wheel. Build one with `pip wheel --no-deps`.")
    supplied = {path.name.partition("-")[0].lower() for path in wheels}
    for name, use in plugins_in_use(assignment).items():
        if re.sub(r"[-.]", "_", name.lower()) not in supplied:
            raise UsageError(
                f"{use} comes from the plugin {name}, which would be missing. Build its wheel with "
                "`pip wheel --no-deps FOLDER`, and name that with --plugin."
            )
    pinned = [] if language_of(assignment).libraries_are_files else assignment.libraries.values()
    return [*files, *(pin.decode() for pin in pinned)], files


def plugins_in_use(assignment: Assignment) -> dict[str, str]:
    """Return each outside plugin that the assignment needs, with a thing that it provides."""
    words, used = set(texts(assignment.dump(hidden=True))) | set(assignment.sections), {}
    for plugin, package in plugins.manager().list_plugin_distinfo():
        for table in ("check_kinds", "languages", "sections", "generators"):
            for name in words.intersection(getattr(plugin, f"maze_grader_{table}", dict)()):
                used[package.project_name] = f"'{name}'"
    return used


def refuse_leaks(assignment: Assignment, files: dict[str, bytes]) -> None:
    """Refuse to hand out these files if they give away the solution or a hidden test."""
    if leak := next(leaks(assignment, files), None):
        raise UsageError(f"Nothing was written: {leak}, and students could read it. Move it away.")


class _Template(Template):
    delimiter = "@@"


def template(name: str, assignment: Assignment, **values: str) -> bytes:
    """Return one of our templates, filled in for the assignment's language."""
    language = language_of(assignment)
    text = (Path(__file__).with_name("templates") / name).read_text("utf-8")
    install = language.installing().get(name, "")
    values |= {
        "install": install,
        "suffix": language.suffix,
        "python": f"3.{sys.version_info.minor}",
    }
    return _Template(text).substitute(values).encode()
