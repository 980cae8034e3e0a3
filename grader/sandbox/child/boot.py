"""The sandbox's own program, which runs on import. It reads the policy, then serves."""

import gc
import os
import sys
from importlib import import_module

from grader.sandbox.child.resident import Command, Refusal, Resident, silence
from grader.sandbox.child.wire import Wire


def main() -> None:
    """Load the resident, then serve: by forking, or unconfined in this very process."""
    sys.path.pop()  # the folder that holds the grader: only the standard library is left
    sys.argv = [""]
    gc.set_threshold(10_000)
    wire = Wire(os.dup(0), os.dup(1))
    silence()
    policy = wire.receive()
    resident: Resident = Command(policy["command"], policy.get("working_folder"))
    try:
        if policy["resident"]:
            resident = import_module(policy["resident"]).load(policy)
    except Refusal as refusal:
        wire.reply(refusal.args)
        return
    if policy["mode"] != "portable":
        from grader.sandbox.child import fork_server

        fork_server.run(resident, policy, wire)
        return
    wire.reply(None)
    wire.receive()
    wire.reply([])
    resident.serve(wire, [])


main()
