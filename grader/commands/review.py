"""Opens the class in a browser, one student at a time, to read the code and mark it by hand."""

import getpass
import re
import shutil
import signal
import subprocess
import sys
import threading
import webbrowser
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress

from grader.commands import console, options
from grader.course.folder import HANDED_OUT, Store
from grader.model.errors import UsageError
from grader.model.text import one_line, plural, typed
from grader.views.review.desk import Desk
from grader.views.review.ledger import open_ledger
from grader.views.review.server import review_server
from grader.views.similarity.comparing import NO_SOURCE


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    options.add_results(parser)
    add("--author", metavar="NAME", help="students see it on your marks (default: your login)")
    add("--part", type=_part, default=(1, 1), metavar="K/N", help="your fixed share, such as 2/6")
    add("--hide-names", action="store_true", help="show students by number")
    add("--port", type=_port, default=0, metavar="N", help="(default: any that is free)")
    add("--no-browser", action="store_true", help="only print the address")


def _part(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,3})/(\d{1,3})", text)
    if not (found and 0 < int(found[1]) <= int(found[2])):
        raise ArgumentTypeError(f"write '{text}' like 2/6, for the second of six shares")
    return int(found[1]), int(found[2])


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 65536):
        raise ArgumentTypeError(f"'{text}' is not a port from 0 to 65535")
    return int(text)


def run(given: Namespace) -> int:
    store = Store(folder := options.results_folder(given))
    desk = Desk(store, _author(given.author), given.part, given.hide_names)
    if store.writable:
        store.write_privately()
    else:
        console.warn(f"{folder} is read-only, so marks cannot be saved.")
    if store.source(HANDED_OUT) is None:
        console.warn(NO_SOURCE)
    signal.signal(signal.SIGTERM, _stop)
    with review_server(desk, given.port) as (server, address), suppress(KeyboardInterrupt):
        console.say(
            f"{plural(len(desk.share), 'student')} for {desk.author} to review at {address}"
        )
        console.say("Each mark is saved as it is made. Press Ctrl-C here when you have finished.")
        sys.stdout.flush()
        if not given.no_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()
    if store.writable and not _bring_up_to_date(store):
        command = typed("maze-grader", "export", str(folder))
        console.say(f"\nYour marks are saved. To bring the class's reports up to date: {command}")
    return 0


def _stop(number: int, _: object) -> None:
    signal.signal(number, signal.SIG_IGN)  # a second one must not cut the last writing short
    raise KeyboardInterrupt


def _author(name: str | None) -> str:
    with suppress(OSError, KeyError):
        name = getpass.getuser() if name is None else name
    if not (name and name.strip()):
        raise UsageError("Say who you are with --author NAME.")
    return one_line(name.strip(), 80)


def _bring_up_to_date(store: Store) -> bool:
    """Not if git tracks results.json: two reviewers' copies of that would not merge."""
    asking = ["git", "-C", str(store.folder), "ls-files", "results.json"]
    if shutil.which("git") and subprocess.run(asking, capture_output=True).stdout:
        return False
    try:
        with open_ledger(store) as ledger:
            ledger.save()
    except UsageError as error:
        console.warn(f"\n{error}")
        return False
    console.say("\nYour marks are saved, and every report is up to date.")
    return True
