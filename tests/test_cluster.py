"""A real Dask cluster of two workers, on loopback."""

import subprocess
import time

import psutil
import pytest
from distributed import Client, LocalCluster
from support import (
    ROOT,
    SAMPLES,
    command,
    files_of,
    grade,
    junit_jars,
    only_linux,
    refusal,
    rubric,
    run,
    stored,
    tool,
    write,
)

pytestmark = [only_linux, pytest.mark.slow]


@pytest.fixture
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    loopback = {"dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(dashboard_address=None, scheduler_kwargs=loopback, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def hasty(tmp_path):
    """The option for a rubric under which the sample that loops is soon stopped."""
    return "--assignment", rubric(tmp_path, "limits: {cpu_seconds: 0.3}")


def test_results_are_the_local_ones_even_if_a_worker_is_killed(client, hasty, tmp_path):
    local, remote = grade(SAMPLES, tmp_path / "local", *hasty), client.scheduler.address
    assert grade(SAMPLES, tmp_path / "calm", *hasty, "--cluster", remote) == local
    victim = psutil.Process(min(client.run(lambda: __import__("os").getpid()).values()))
    options = "--out", tmp_path / "out", "--seed", "test", *hasty, "--cluster", remote
    with subprocess.Popen(command("grade", SAMPLES, *options)) as grader:
        while len(list(tmp_path.glob("out/.store/graded/*.json"))) < 3:
            assert grader.poll() is None
            time.sleep(0.01)
        victim.kill()
        assert not (tmp_path / "out/results.json").exists()
    assert grader.returncode == 0
    assert stored(tmp_path / "out") == local


def test_a_worker_without_guards_is_refused(client, hasty, tmp_path):
    weaken = lambda: __import__("os").environ.update(MAZE_GRADER_SANDBOX="portable")  # noqa: E731
    client.run(weaken, workers=list(client.nthreads())[:1])
    options = "--out", tmp_path / "out", *hasty, "--cluster", client.scheduler.address
    assert "cannot be kept from files" in refusal("grade", SAMPLES, *options)
    results = grade(SAMPLES, *options[1:], "--allow-unconfined")
    assert {"seccomp" in result["guards"] for result in results.values()} == {True, False}


def test_java_needs_no_shared_disk(client, tmp_path):
    tool("javac")
    samples = ROOT / "submissions/maze-pset-java"
    folder = write(
        tmp_path / "class", {n: files_of(samples / n) for n in ("textbook", "dig-flips-y")}
    )
    options = "--assignment", "maze-pset-java"
    remote = grade(folder, tmp_path / "remote", *options, "--cluster", client.scheduler.address)
    assert remote == grade(folder, tmp_path / "local", *options)
    assert remote["textbook"]["score"] == 100


@pytest.mark.parametrize("kind", ["tests", "program", "referee"])
def test_a_java_course_takes_its_tests_and_jars_along(client, tmp_path, kind):
    junit_jars(5)
    course, folder = tmp_path / "course", tmp_path / "class"
    run("new", course, "--language", "java", "--kind", kind)
    write(folder, {name: files_of(course / name) for name in ("solution", "starter")})
    options = "--assignment", course / "assignment.yaml"
    remote = grade(folder, tmp_path / "remote", *options, "--cluster", client.scheduler.address)
    assert (remote["solution"]["score"], remote["starter"]["score"]) == (10, 0)
