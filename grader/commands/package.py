"""Builds the autograder for a course platform: a zip for Gradescope, a folder for Classroom 50."""

import io
import secrets
import shlex
import zipfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from grader.commands import bundle, console, options
from grader.model.errors import UsageError
from grader.model.files import write_whole
from grader.running.plan import make_plan


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("platform", choices=("gradescope", "classroom50"))
    options.add_assignment(parser)
    bundle.add_wheel(parser)
    add("--out", type=Path, metavar="PATH", help="(default: autograder.zip, or autograder)")
    add("--seed", metavar="S", help="for Gradescope's hidden mazes (default: a new secret one)")
    options.add_unconfined(parser)


def run(given: Namespace) -> int:
    assignment = options.chosen_assignment(given)
    wheel = bundle.find_wheel(given.wheel)
    if not wheel:
        raise UsageError(f"Name the grader's wheel with --wheel. {bundle.HOW_TO_BUILD}")
    gradescope = given.platform == "gradescope"
    out: Path = given.out or Path("autograder.zip" if gradescope else "autograder")
    if out.exists():
        raise UsageError(f"{out}: exists already. Remove it, or choose another with --out.")
    # Classroom 50 runs in the student's own repository, where nothing can be kept from them.
    files = bundle.assignment_files(assignment, hidden=gradescope)
    # Even on Gradescope, student code can import the given packages.
    readable = {name: data for name, data in files.items() if not gradescope or "/given/" in name}
    bundle.refuse_leaks(assignment, readable)
    make_plan(assignment, "trial")  # so that a test file which does not load is refused now
    more, plugin_wheels = bundle.extras(assignment, given.plugin)
    files, wanted = files | wheel.files | plugin_wheels, [wheel.source, *more]
    files |= bundle.installers(assignment)
    if not gradescope:
        files["autograder.py"] = bundle.template(
            "classroom50.py.in", assignment, wheel=repr(wanted)
        )
        for name, content in files.items():
            write_whole(out / name, content)
        console.say(f"Wrote {out}. Copy all of it to <classroom>/autograders/<assignment>/.")
        return 0
    files["seed"] = (given.seed or secrets.token_hex(16)).encode()
    files["setup.sh"] = bundle.template("setup.sh", assignment, wheel=shlex.join(wanted))
    files["run_autograder"] = bundle.template(
        "run_autograder", assignment, flags=" --allow-unconfined" if given.allow_unconfined else ""
    )
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for name, content in files.items():
            info = zipfile.ZipInfo(name)
            info.create_system = 3  # Unix, so that the mode counts
            info.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            zipped.writestr(info, content, zipfile.ZIP_DEFLATED)
    write_whole(out, archive.getvalue())
    console.say(
        f"Wrote {out}. Upload it to Gradescope; it holds the seed, so keep it from students."
    )
    return 0
