import shutil

import pytest
from support import ROOT, SAMPLES, refusal, rubric, run, write


@pytest.mark.slow
@pytest.mark.parametrize("assignment", ["maze-pset", "path-lab", "path-lab-java"])
def test_the_assignments_and_all_their_samples_hold(assignment, installed, request, tmp_path):
    if assignment.endswith("java"):
        request.getfixturevalue("jdk")
    options, name = {"cwd": ROOT, "program": installed / "maze-grader"}, assignment
    if assignment == "maze-pset":  # with less time, since one sample loops on every seed
        name = rubric(
            tmp_path, f"samples: {SAMPLES}.yaml\nlimits: {{cpu_seconds: 0.6}}", repair=True
        )
    output = run("verify", "--assignment", name, "--seeds", 2, **options).stdout
    assert output.count("ok    sample") == len(list((ROOT / "submissions" / assignment).iterdir()))
    if assignment == "maze-pset":
        assert "3 of 24 compass orders" in output
        assert "6% of 2,000 random runs" in output


@pytest.mark.slow
def test_an_unfair_cap_a_scoring_starter_and_a_wrong_record_all_fail(tmp_path):
    for name in ("right-hand", "dig-flips-y", "textbook"):
        shutil.copytree(SAMPLES / name, tmp_path / "samples" / name)
    records = """samples:
      right-hand: {score: 83, items: {wall_follower: 13}, says: the left foot, band: slip}
      dig-flips-y: {score: 91, says: swapped, line: "enchanted_maze.py:1"}
      absent: {score: 1}"""
    write(tmp_path, {"samples.yaml": records})
    file = rubric(
        tmp_path,
        """
        samples: samples.yaml
        starter: samples/right-hand
        items: {tremaux: {checks: {halls: {cap: 47}, trees: {bumps: 2}}}}
        """,
        repair=True,
    )
    output = run("verify", "--assignment", file, "--seeds", 1, status=1).stdout
    failed = "\n".join(line for line in output.splitlines() if line.startswith("FAIL"))
    for phrase in (
        "the starter scores 83, not 0",
        "tremaux.halls: cap 47",
        "tremaux.trees: bumps is 2",
        "does not say 'the left foot'",
        "dig earns 18.75, not 25",
        "13 of 30 is outside the band slip",
        "enchanted_maze.py:1 is not among the suspects",
        "textbook has no record",
        "no sample called absent",
    ):
        assert phrase in failed


@pytest.mark.slow
def test_a_mistake_that_only_hidden_mazes_show_fails(tmp_path):
    shutil.copytree(SAMPLES / "depth-first-search", tmp_path / "samples/dfs")
    write(tmp_path, {"samples.yaml": "samples: {dfs: {score: 92, items: {tremaux: 22}}}"})
    file = rubric(
        tmp_path,
        """
        samples: samples.yaml
        mazes: {secret: {generate: loops, size: 4x4, exit: none, hidden: true}}
        items: {tremaux: {checks: {rule: {mazes: [turns, secret]}}}}
        """,
    )
    assert "only hidden mazes show" in run("verify", "--assignment", file, status=1).stdout


def test_without_a_solution_it_says_what_to_do(tmp_path):
    assert "`solution:`" in refusal("verify", "--assignment", rubric(tmp_path, "solution: nowhere"))
