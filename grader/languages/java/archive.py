"""An archive of the classes that a run loads, with which a JVM gets going far sooner.

It is made once for each JDK and set of jars, by a JVM that runs only code of our own.
"""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from grader.languages.java.jdk import cache_folder
from grader.model.files import digest
from grader.model.policy import Policy


def with_archive(policy: Policy, sample: str, warm_up: Callable[[], Iterable[bytes]]) -> Policy:
    """Return the policy with its archive. A JVM that cannot make one does without.

    `warm_up` gives the requests that load the classes, and `sample` is the code that those run.
    """
    java, *arguments = policy.command
    path = cache_folder() / f"{digest(java, sample, *arguments[-2:])[:20]}.jsa"
    if not path.is_file():
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = os.path.join(scratch, "draft.jsa")
            own = (word.replace("{scratch}", scratch) for word in arguments)
            _run([java, f"-XX:ArchiveClassesAtExit={draft}", *own], scratch, warm_up())
            with suppress(OSError):
                os.chmod(draft, 0o644)  # whatever our umask, since a child may be another user
                os.replace(draft, path)
    if not path.is_file():
        return policy
    command = java, f"-XX:SharedArchiveFile={path}", *arguments
    return replace(policy, command=command, readable=(*policy.readable, str(path)))


def _run(command: list[str], scratch: str, requests: Iterable[bytes]) -> None:
    folder = os.path.join(scratch, "work")
    os.mkdir(folder)
    pipe, null = subprocess.PIPE, subprocess.DEVNULL
    jvm = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=null, cwd=folder)
    with suppress(OSError), jvm:
        assert jvm.stdin and jvm.stdout
        for request in requests:
            jvm.stdin.write(request)
            jvm.stdin.flush()
            while jvm.stdout.readline().startswith((b'{"at"', b'{"printed"')):
                pass
        jvm.communicate()
