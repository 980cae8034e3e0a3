"""Where the new interpreter starts."""

import gc
import os
import sys

from .serve import Server, silence
from .wire import Wire


def main() -> None:
    """Read the set-up from standard input, then serve, by forking or in this very process."""
    del sys.path[0]  # the grader's folder: only the standard library is left
    sys.argv = [""]
    gc.set_threshold(10_000)
    wire = Wire(os.dup(0), os.dup(1))
    silence()
    setup = wire.receive()
    try:
        server = Server(setup)
    except Exception as error:
        wire.reply(f"{type(error).__name__}: {error}")
        return
    if setup["fork"]:
        from . import fork_server

        fork_server.run(server, setup, wire)
    else:
        from . import portable

        portable.run(server, setup, wire)
