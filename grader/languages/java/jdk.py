"""Finds the JDK, compiles our own Java with it, and says how a JVM is started and confined."""

import atexit
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from grader.model.errors import UsageError
from grader.model.faults import GraderFault
from grader.model.files import digest
from grader.model.policy import Policy

OLDEST = 17
_HOW_TO_INSTALL = (
    f"Install a JDK, {OLDEST} or newer: `apt install default-jdk` on Debian or Ubuntu, or one from "
    "https://adoptium.net. Then put its `bin` folder on PATH, or set JAVA_HOME."
)
_SAME_TIME = 1_700_000_000  # of every jar, since an archive of classes is void if that changes
_JVM_MB = 256  # that a JVM may use beyond its heap
_OPTIONS = (
    *("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xshare:auto", "-Xss2m"),
    *("-XX:ActiveProcessorCount=1", "-XX:+DisableAttachMechanism"),
    "-Xrs",  # so that a signal from outside does not look like System.exit
    *("-Xlog:disable", "-XX:+DisplayVMOutputToStderr"),  # standard output is the pipe
    *("-Djava.awt.headless=true", "-Dfile.encoding=UTF-8", "-Duser.timezone=UTC"),
    *("-Duser.language=en", "-Duser.country=US"),
)


class Jdk(NamedTuple):
    home: Path
    version: str

    @property
    def major(self) -> int:
        return int(re.split(r"\D", self.version)[0])

    def tool(self, name: str) -> str:
        """Return the path of `java` or `javac`."""
        return str(self.home / "bin" / f"{name}{'.exe' if os.name == 'nt' else ''}")


@cache
def installed_jdk() -> Jdk:
    """Return the JDK of JAVA_HOME, or else the one on PATH."""
    home = os.environ.get("JAVA_HOME")
    compilers = [home and shutil.which("javac", path=Path(home, "bin")), shutil.which("javac")]
    found = "No JDK was found: there is no `javac` in JAVA_HOME or on PATH."
    for javac in filter(None, compilers):
        java = shutil.which("java", path=Path(javac).resolve().parent) or "java"
        try:
            words = [java, "-XshowSettings:properties", "-version"]
            output = subprocess.run(words, capture_output=True, timeout=120).stderr
        except (OSError, subprocess.SubprocessError):
            continue
        settings = dict(re.findall(r"(java\.home|java\.version) = (.*\S)", os.fsdecode(output)))
        if major := re.match(r"\d+", settings.get("java.version", "")):
            if int(major[0]) >= OLDEST:
                return Jdk(Path(settings["java.home"]).resolve(), settings["java.version"])
            found = f"{javac} is version {settings['java.version']}, which is too old."
    raise UsageError(f"This assignment is in Java. {found} {_HOW_TO_INSTALL}")


def class_path(libraries: Mapping[str, bytes]) -> list[str]:
    """Return the jar of our own classes, and the libraries, as files of the cache."""
    jars = [_kept(f"{digest(content)[:20]}.jar", content) for content in libraries.values()]
    return list(map(str, (_our_jar(installed_jdk()), *jars)))


def jvm_policy(main: str, libraries: Mapping[str, bytes], heap_mb: int, *options: str) -> Policy:
    """Return the policy of a JVM that runs one of our classes, with these jars beside it."""
    jdk, paths = installed_jdk(), class_path(libraries)
    arguments = *_OPTIONS, f"-Xmx{heap_mb}m", *options, "-cp", os.pathsep.join(paths), main
    return Policy(
        memory_mb=heap_mb + _JVM_MB,
        command=(jdk.tool("java"), *arguments),
        readable=(*paths, *map(str, _files_of(jdk))),
    )


def _files_of(jdk: Jdk) -> Iterator[Path]:
    yield jdk.home
    # Debian links to its settings under /etc; conda-forge keeps libraries beside the JDK.
    inside = (path for folder in ("conf", "lib") for path in (jdk.home / folder).rglob("*"))
    yield from (path.resolve() for path in inside if path.is_symlink() and path.is_file())
    yield from jdk.home.parent.glob("*.so*")


def _our_jar(jdk: Jdk) -> Path:
    sources = sorted(Path(__file__).with_name("mazegrader").glob("*.java"))
    name = f"{digest(*map(str, jdk), *map(Path.read_bytes, sources))[:20]}.jar"
    if (cache_folder() / name).is_file():
        return cache_folder() / name
    with tempfile.TemporaryDirectory() as scratch:
        classes = os.path.join(scratch, "classes")
        words = [jdk.tool("javac"), "-proc:none", "-XDstringConcat=inline", "-d", classes]
        done = subprocess.run([*words, *map(str, sources)], capture_output=True)
        if done.returncode:
            raise GraderFault(f"{words[0]} cannot compile the grader: {os.fsdecode(done.stderr)}")
        return _kept(name, Path(shutil.make_archive(classes, "zip", classes)).read_bytes())


def _kept(name: str, content: bytes) -> Path:
    """Return a file of the cache. Workers may race to write it, so each has its own draft."""
    path = cache_folder() / name
    if not path.is_file():
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            draft.write(content)
        os.chmod(draft.name, 0o644)
        os.utime(draft.name, (_SAME_TIME, _SAME_TIME))
        with suppress(PermissionError):  # on Windows, another worker is using its own
            os.replace(draft.name, path)
    return path


@cache
def cache_folder() -> Path:
    """Return where we keep what is made once for each JDK."""
    try:
        folder = user_cache_path("maze-grader", appauthor=False, ensure_exists=True)
        if os.access(folder, os.W_OK):
            return folder
    except OSError:
        pass
    temporary = tempfile.mkdtemp()  # as for an account with no home
    atexit.register(shutil.rmtree, temporary, ignore_errors=True)
    return Path(temporary)
