"""Opens the class in a browser, one student at a time, to read the code and mark it by hand."""

import re
import shutil
import signal
import subprocess
import sys
import threading
import webbrowser
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from pathlib import Path

from grader.commands import console, options
from grader.course.course import open_course
from grader.model.errors import UsageError
from grader.model.text import plural, typed
from grader.views.publishing import publish
from grader.views.review.desk import Desk
from grader.views.review.server import review_server


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    options.add_results(parser)
    add("--author", metavar="NAME", help="students see it on your marks (default: your login)")
    add("--part", type=_part, default=(1, 1), metavar="K/N", help="your fixed part, such as 2/6")
    add("--hide-names", action="store_true", help="show students by number")
    add("--port", type=_port, default=0, metavar="N", help="(default: any that is free)")
    add("--no-browser", action="store_true", help="only print the address")


def _part(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,3})/(\d{1,3})", text)
    if not (found and 0 < int(found[1]) <= int(found[2])):
        raise ArgumentTypeError(f"write '{text}' like 2/6, for the second of six parts")
    return int(found[1]), int(found[2])


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 65536):
        raise ArgumentTypeError(f"'{text}' is not a port from 0 to 65535")
    return int(text)


def run(given: Namespace) -> int:
    folder = options.results_folder(given)
    desk = Desk(folder, options.author(given.author), given.part, given.hide_names)
    if writable := desk.course.folder.writable:
        desk.course.folder.write_privately()
    else:
        console.warn(f"{folder} is read-only, so marks cannot be saved.")
    signal.signal(signal.SIGTERM, _stop)
    with review_server(desk, given.port) as (server, address), suppress(KeyboardInterrupt):
        console.say(
            f"{plural(len(desk.own_part), 'student')} for {desk.author} to review at {address}"
        )
        console.say("Each mark is saved as it is made. Press Ctrl-C here when you have finished.")
        sys.stdout.flush()
        if not given.no_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()
    if writable and not _bring_up_to_date(folder):
        command = typed("maze-grader", "export", str(folder))
        console.say(f"\nYour marks are saved. To bring the class's reports up to date: {command}")
    return 0


def _stop(number: int, _: object) -> None:
    signal.signal(number, signal.SIG_IGN)  # a second one must not cut the last writing short
    raise KeyboardInterrupt


def _bring_up_to_date(folder: Path) -> bool:
    """Not if git tracks results.json: two reviewers' copies of that would not merge."""
    asking = ["git", "-C", str(folder), "ls-files", "results.json"]
    if shutil.which("git") and subprocess.run(asking, capture_output=True).stdout:
        return False
    try:
        with open_course(folder) as course:
            publish(course)
    except UsageError as error:
        console.warn(f"\n{error}")
        return False
    console.say("\nYour marks are saved, and every report is up to date.")
    return True
