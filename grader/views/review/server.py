"""Serves the review pages to this machine alone, and only to whoever has the printed address."""

import logging
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import Flask, Response, abort, redirect, request
from werkzeug.serving import BaseWSGIServer, make_server

from grader.model.errors import UsageError
from grader.model.results import Summary
from grader.views.class_page import class_page
from grader.views.publishing import results_of
from grader.views.review.actions import carry_out
from grader.views.review.desk import Desk
from grader.views.review.queues import EVERYONE, UNMARKED, queues_of
from grader.views.review.student_page import student_page
from grader.views.review.undoing import undo
from grader.views.similarity.comparing import compare
from grader.views.similarity.found import current_ids
from grader.views.similarity.pages import pair_page, pairs_page

HOST = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@contextmanager
def review_server(desk: Desk, port: int) -> Iterator[tuple[BaseWSGIServer, str]]:
    """Yield a server that is listening, and the address to open. No save outlasts this."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)  # or it would print the token
    token, busy = secrets.token_urlsafe(24), threading.Lock()
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise UsageError(
            f"Port {port} cannot be used ({error.strerror}). Leave out --port."
        ) from None
    with listener:
        port = listener.getsockname()[1]
        app = _application(desk, token, port, busy)
        yield (
            make_server(HOST, port, app, threaded=True, fd=listener.fileno()),
            f"http://{HOST}:{port}/{token}/",
        )
        busy.acquire(timeout=10)


def _application(desk: Desk, token: str, port: int, busy: threading.Lock) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 1 << 20
    hosts = f"{HOST}:{port}", f"localhost:{port}"
    views = {"": _student, "marks": _mark, "class": _class, "similar": _similar}

    @app.route("/", defaults={"path": ""}, methods=["GET", "POST"])
    @app.route("/<path:path>", methods=["GET", "POST"])
    def serve(path: str) -> Any:
        given, slash, name = path.partition("/")
        host = request.headers.get("Host")
        ours = host in hosts and request.headers.get("Origin", f"http://{host}") == f"http://{host}"
        if not (ours and secrets.compare_digest(given.encode(), token.encode())):
            return _plain("Open the address that `maze-grader review` printed.", 403)
        if not slash:
            return redirect(f"/{token}/")
        if name not in views or (request.method == "POST") != (name == "marks"):
            abort(404)
        with busy:
            try:
                desk.refresh()
                return views[name](desk)
            except (UsageError, OSError) as error:
                return _plain(desk.mask()(str(error)), 409)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app


def _plain(text: str, status: int) -> Response:
    return Response(text, status, mimetype="text/plain")


def _student(desk: Desk) -> str:
    """`student` is a number. With `step`, the one after or before them in the queue is shown."""
    unmarked = any(UNMARKED in queues_of(one) for one in desk.own_part)
    queue = request.args.get("queue") or (UNMARKED if unmarked else EVERYONE)
    student, step = (
        desk.student(request.args.get("student", 0, int)),
        request.args.get("step", 0, int),
    )
    if student and not step:
        return student_page(desk, student, queue)
    if not step or (desk.trail and desk.trail[-1][0] != queue):
        desk.trail.clear()
    if step < 0 and desk.trail and (last := desk.student(desk.trail.pop()[1])):
        return student_page(desk, last, queue)  # who may have left the queue by being marked
    if step > 0 and student:
        desk.trail.append((queue, student["number"]))
    order = desk.own_part[:: -1 if step < 0 else 1]
    at = order.index(student) + 1 if student in order else 0
    ahead = [one for one in order[at:] + order[:at] if queue in queues_of(one)]
    wrapped = ahead and at and order.index(ahead[0]) < at
    said = "Round to the other end." if wrapped else ""
    return student_page(desk, next(iter(ahead), None), queue, said)


def _mark(desk: Desk) -> Any:
    try:
        asked = {key: str(value) for key, value in request.get_json().items()}
        student, queue = desk.student(int(asked["student"])), asked["queue"]
        if asked["action"] in ("undo", "redo"):
            batch = asked.get("batch") or secrets.token_hex(8)
            concerned, said = undo(desk, batch, again=asked["action"] == "redo")
            student = student if student in concerned or not concerned else concerned[0]
        elif student:
            said = carry_out(desk, student, asked)
        else:
            raise UsageError("That student is no longer in the results. Reload the page.")
    except (AttributeError, IndexError, KeyError, ValueError):
        return _plain("That is not a request that this page makes.", 400)
    return student_page(desk, student and desk.student(student["number"]), queue, said)


def _class(desk: Desk) -> str:
    def link(student: Summary) -> str:
        return f"./?student={student['number']}"

    if desk.hide_names:
        raise UsageError("The class page shows names, and those are hidden.")
    results = results_of(desk.course, desk.students, desk.found)
    return "".join(class_page(results, link, ("similar", "similar?pair={}")))


def _similar(desk: Desk) -> str:
    found = desk.found = desk.found or compare(desk.course, {}, top=None, jobs=1)
    if not 0 < (rank := request.args.get("pair", 0, int)) <= len(found["pairs"]):
        return pairs_page(found, desk.course, "similar?pair={}", desk.name)
    pair = found["pairs"][rank - 1]
    mask = desk.mask(current_ids(pair, desk.course))
    return pair_page(pair, found, desk.course, "similar", desk.name, mask)
