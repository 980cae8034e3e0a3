"""What `init` and `package` both hand out: the assignment in one piece, and the grader's wheel."""

import json
import re
import zipfile
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from string import Template
from urllib.parse import urlsplit
from urllib.request import url2pathname

from grader.core.assignment import Assignment
from grader.core.errors import UsageError
from grader.core.files import read_bytes
from grader.core.yaml_file import dump_yaml
from grader.languages.runner import language_of
from grader.rubric.load import STUDENT_FILE

HOME = ".maze-grader"  # hidden, so that nothing in it is taken for the student's work
HOW_TO_BUILD = "Build one in the grader's repository with `pip wheel --no-deps -w dist .`"
_WHEEL_NAME = r"maze_grader-[\w.+]+-py3-none-any\.whl"


@dataclass
class Wheel:
    source: str  # for pip: a URL, or a path within the bundle
    files: dict[str, bytes]


def add_wheel(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--wheel",
        metavar="FILE_OR_URL",
        help="the grader's wheel (default: the one that this grader was installed from)",
    )


def find_wheel(given: str | None) -> Wheel | None:
    """Return the wheel to install from. Never a bare name, which could be a stranger's package."""
    source = given or _installed_from()
    if not source:
        return None
    if re.match("https?://", source):
        if not re.fullmatch(rf"https://[\w.:/%~+-]+/{_WHEEL_NAME}(#sha256=\w+)?", source, re.ASCII):
            raise UsageError(f"{source}: give an https URL that ends in the wheel's own file name.")
        return Wheel(source, {})
    path = Path(source)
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
    document = assignment.dump(hidden)
    files = {f"{HOME}/given/{path}": source.encode() for path, source in assignment.given.items()}
    if files:
        document["given"] = f"{HOME}/given"
    if jars := {f"{HOME}/lib/{name}": jar for name, jar in assignment.libraries.items()}:
        document["libraries"] = list(jars)
    heading = "# The rubric that `maze-grader check` uses. Changing it does not change your grade."
    return files | jars | {STUDENT_FILE: f"{heading}\n{dump_yaml(document)}".encode()}


def texts(data: object) -> Iterator[str]:
    """Yield every string in plain data, without its white space."""
    if isinstance(data, dict | list):
        for part in data.values() if isinstance(data, dict) else data:
            yield from texts(part)
    else:
        yield "".join(str(data).split())


class _Template(Template):
    delimiter = "@@"


def template(name: str, assignment: Assignment, **values: str) -> bytes:
    """Return one of our templates, filled in for the assignment's language."""
    language = language_of(assignment)
    text = (Path(__file__).with_name("templates") / name).read_text("utf-8")
    install = language.install.get(name, "")
    return _Template(text).substitute(values, install=install, suffix=language.suffix).encode()
