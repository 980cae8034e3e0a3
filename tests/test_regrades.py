"""Regrading, overrides, and losing nothing."""

import json
import shutil
import signal
import subprocess
import time

import pytest
from support import (
    ONE_FILE,
    SAMPLES,
    command,
    course,
    files_of,
    find,
    grade,
    only_linux,
    refusal,
    rubric,
    run,
    solution,
    stored,
    write,
)

from grader.course.folder import Folder

WHY = "--author", "TA", "--reason", "Agreed: see the thread"


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graded")
    students = {"a": solution(), "b": files_of(SAMPLES / "ties-left-first")}
    grade(write(folder / "class", students), folder / "out", seed=None)
    return folder


@pytest.fixture
def graded(graded_once, tmp_path):
    shutil.copytree(graded_once, tmp_path, dirs_exist_ok=True)
    return tmp_path / "class", tmp_path / "out"


def contents(out):
    files = (path for path in out.rglob("*") if path.is_file())
    return {p: p.read_bytes() for p in files if not {".store", "sources"} & set(p.parts)}


@pytest.mark.slow
def test_the_secret_seed_is_kept_and_only_what_changed_is_run(graded, tmp_path):
    folder, out = graded
    before = contents(out)
    assert "of which 0 had to be run" in run("grade", folder, "--out", out).stderr
    assert contents(out) == before
    write(folder / "b", files_of(SAMPLES / "right-hand"))
    shutil.rmtree(folder / "a")
    account = " ".join(run("grade", folder, "--out", out, "--prune").stderr.split())
    assert "a 100 gone b 70 83 changed work 1 submission, of which 1 had" in account
    assert {path.stem for path in (out / "feedback").iterdir()} == {"b"}
    grade(folder, tmp_path / "other", seed=None)
    seeds = {
        json.loads((o / "results.json").read_text())["seed"] for o in (out, tmp_path / "other")
    }
    assert [len(seed) for seed in seeds] == [32, 32]


def test_a_late_batch_keeps_the_others_and_pruning_keeps_their_decisions(graded, tmp_path):
    folder, out = graded
    run("override", out, "--student", "a", "--score", 50, *WHY)
    late = write(tmp_path / "late", {"c": solution()})
    account = run("grade", late, "--out", out).stderr
    assert "Not in this download, and kept: a; b." in account and "gone" not in account
    assert {id: r["score"] for id, r in stored(out).items()} == {"a": 50, "b": 70, "c": 100}
    assert "identical" in stored(out)["c"]["flags"]
    changed = rubric(tmp_path, "items: {tremaux: {checks: {example3: {steps: 300}}}}")
    assert grade(late, out, "--assignment", changed, seed=None)["b"]["score"] == 100
    number = stored(out)["a"]["number"]
    assert "no submission" not in run("grade", late, "--out", out, "--prune").stderr
    assert {path.stem for path in (out / "feedback").iterdir()} == stored(out).keys() == {"c"}
    back = grade(folder, out, seed=None)["a"]
    assert (back["score"], back["number"]) == (50, number)


@pytest.mark.slow
def test_those_who_are_kept_are_run_again_with_their_data(tmp_path):
    tests = {"test_it.py": "import lab\ndef test_it(): assert lab.read() == 'mine'"}
    work = {"lab.py": "def read(): return open('data.txt').read()", "data.txt": "mine"}
    write(tmp_path, {"first/a": work, "late/b": work})
    rules = course(tmp_path, "it: {kind: rules, forbid_imports: [os], points: 10}", {})
    grade(tmp_path / "first", tmp_path / "without-data", *rules)
    own = course(tmp_path, ONE_FILE, tests, "modules: lab")
    assert "not-regraded" in grade(tmp_path / "late", tmp_path / "without-data", *own)["a"]["flags"]
    grade(tmp_path / "first", tmp_path / "out", *own)
    write(
        tmp_path, {"test_it.py": tests["test_it.py"] + "\ndef test_more(): assert not lab.read()"}
    )
    kept = grade(tmp_path / "late", tmp_path / "out", *own)["a"]
    assert (kept["score"], kept["flags"]) == (5, ["identical"])


def test_a_rubric_change_can_be_previewed(graded, tmp_path):
    folder, out = graded
    before = contents(out)
    file = rubric(tmp_path, "items: {tremaux: {checks: {example3: {gate: 10%}}}}")
    arguments = "grade", folder, "--out", out, "--assignment", file
    assert "b 70 97 same work" in " ".join(run(*arguments, "--preview").stdout.split())
    assert contents(out) == before
    assert "of which 0 had to be run" in run(*arguments).stderr
    assert stored(out)["b"]["score"] == 97


@pytest.mark.slow
def test_an_override_survives_and_is_flagged_when_the_work_changes(graded):
    folder, out = graded
    run("override", out, "--student", "b", "--item", "tremaux", "--score", 28.5, *WHY)
    run("override", out, "--student", "a", "--score", 50, *WHY)
    assert "TA set tremaux to 28.5: Agreed" in (out / "feedback/b.txt").read_text("utf-8")
    results = grade(folder, out, seed="another")
    assert [(r["score"], "override" in r["flags"]) for r in results.values()] == [
        (50, True),
        (98.5, True),
    ]
    write(folder / "b", {"new.py": ""})
    assert "override-stale" in grade(folder, out, seed=None)["b"]["flags"]
    for what in (("a",), ("b", "--item", "tremaux")):
        run("override", out, "--remove", "--author", "TA", "--student", *what)
    assert '"b",15,25,30,0,70' in run("export", out, "--format", "csv").stdout
    assert stored(out)["a"]["score"] == 100


@pytest.mark.slow
def test_bad_overrides_configs_and_folders_change_nothing(graded, tmp_path):
    folder, out = graded
    before = contents(out)
    assert "no student 'c'" in refusal("override", out, "--student", "c", "--score", 1, *WHY)
    assert "0 to 25" in refusal(
        "override", out, "--student", "a", "--item", "dig", "--score", 26, *WHY
    )
    refusal("grade", folder, "--out", out, "--assignment", rubric(tmp_path, "points: 3"))
    assert "results of maze-pset" in refusal(
        "grade", folder, "--out", out, "--assignment", "path-lab"
    )
    assert "kept in this file" in refusal(
        "export", out, "--format", "csv", "--out", out / "results.json"
    )
    assert contents(out) == before
    write(out, {"overrides.yaml": "overrides:\n  - {student: a, score: 1, author: TA}"})
    assert "overrides.yaml:2: overrides[1]: 'reason' is missing" in refusal(
        "grade", folder, "--out", out
    )


def test_a_hidden_run_can_be_replayed_from_the_results_or_run_again(graded):
    folder, out = graded
    seed = json.loads((out / "results.json").read_text())["seed"]
    what = "tremaux.loops", "--maze", "loops-hidden-2"
    replay = run("play", *what, "--results", out, "--student", "b").stdout
    assert replay == run("play", what[0], folder / "b", *what[1:], "--seed", seed).stdout
    runs = {one["case"]: one for one in find(stored(out)["b"], what[0])["runs"]}
    assert f"exit in {runs[what[2]]['steps']} steps" in replay
    assert "neither a file nor a maze" in refusal("play", what[0], folder / "b", *what[1:])


def test_reports_come_again_from_the_facts_alone(graded):
    folder, out = graded
    before = contents(out)
    for gone in (folder, out / "feedback", out / ".store"):
        shutil.rmtree(gone)
    (out / "results.json").write_text("damaged")
    run("export", out)
    assert contents(out) == before
    run("export", out, "--each", "--format", "markdown")
    assert "70/100" in (out / "feedback-markdown/b.md").read_text("utf-8")


@only_linux
@pytest.mark.parametrize("number", [2, 9])
@pytest.mark.slow
def test_an_interrupted_run_loses_nothing_and_resumes(graded, tmp_path, number):
    folder, out = graded
    before = contents(out)
    write(folder, {f"s{n}": solution() | {"n.py": f"N = {n}"} for n in range(60)})
    words = command("grade", folder, "--out", out, "--jobs", 2)

    def heed_ctrl_c():  # a shell's background job ignores it, and so would the job's children
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(words, stderr=subprocess.PIPE, preexec_fn=heed_ctrl_c) as grader:
        while len(list((out / ".store/graded").glob("*.json"))) < 12:
            assert grader.poll() is None
            time.sleep(0.01)
        grader.send_signal(signal.SIGSTOP)
        assert "another run is using" in refusal("grade", folder, "--out", out)
        grader.send_signal(number)
        grader.send_signal(signal.SIGCONT)
        assert b"Traceback" not in grader.stderr.read()
    assert grader.returncode == {2: 130, 9: -9}[number]
    assert contents(out) == before
    done = len(list((out / ".store/graded").glob("*.json")))
    assert f"of which {60 - done} had to be run" in run("grade", folder, "--out", out).stderr
    assert [r["score"] for r in stored(out).values()] == [100, 70] + [100] * 60


@only_linux
@pytest.mark.slow
def test_a_full_disk_and_a_damaged_store_lose_nothing(graded):
    import resource

    folder, out = graded
    before = contents(out)
    write(folder / "c", files_of(SAMPLES / "right-hand"))

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    assert "cannot be written" in refusal("grade", folder, "--out", out, preexec_fn=little_room)
    assert contents(out) == before and not list(out.rglob("*.draft"))
    run("grade", folder, "--out", out)
    before = contents(out)
    next((out / "facts/runs").iterdir()).write_text('{"id"')
    write(out, {".store/index.sqlite": "damaged", "feedback/.a.txt.99999999.draft": ""})
    assert "grader-fault" in run("export", out, "--format", "csv").stdout
    assert "of which 1 had to be run" in run("grade", folder, "--out", out).stderr
    assert contents(out) == before


def test_facts_that_are_damaged_or_from_the_future_are_refused(graded):
    _, out = graded
    text = (out / "facts/works.json").read_text()
    for content, phrase in (
        (text[:-2000], "damaged"),
        ("[]", "damaged"),
        (text.replace('"format": 1', '"format": 2'), "Upgrade"),
    ):
        write(out, {"facts/works.json": content})
        assert phrase in refusal("export", out)


def test_only_a_new_or_changed_check_is_run(tmp_path):
    folder, out = (
        write(tmp_path / "class", {"b": files_of(SAMPLES / "right-hand")}),
        tmp_path / "out",
    )

    def regrade(text):
        options = "--assignment", rubric(tmp_path, text), "--out", out, "--seed", "test"
        return run("grade", folder, *options).stderr

    regrade("")
    (kept,) = (out / "facts/runs").iterdir()
    runs = json.loads(kept.read_text().replace('"message":""', '"message":"from before"'))
    Folder(out).stage(kept.stem.partition("-")[0], runs)
    kept.unlink()
    late = "late: {deadline: 2026-10-05 23:59, timezone: UTC, per_day: 10%}"
    worded = "items: {wall_follower: {title: New, points: 60, checks: {rule: {hint: Look left.}}}}"
    assert "of which 0 had" in regrade(f"{late}\n{worded}")
    assert "Hint: Look left." in (out / "feedback/b.txt").read_text("utf-8")
    assert "of which 1 had" in regrade("items: {tremaux: {checks: {example3: {steps: 100}}}}")
    result = stored(out)["b"]
    assert "limit is 100" in find(result, "tremaux.example3")["message"]
    assert find(result, "tremaux.rule")["message"] == "from before"
