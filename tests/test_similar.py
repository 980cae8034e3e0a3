"""Spotting copies."""

import json
import re

from support import ROOT, SAMPLES, files_of, refusal, run, solution, write

from grader.views.similarity.fingerprints import fingerprints

RUBRIC = "id: own\npoints: 1\nstarter: {}\nitems: {{work: {{points: 1, manual: true}}}}\n"
HONEST = (
    *("textbook", "marks-at-junctions", "depth-first-search"),
    *("random-walk", "least-visited-room", "wall-follower-as-tremaux"),
)
ORIGINAL = files_of(SAMPLES / "untried-doors-and-stack")


def renamed(source, names):
    return re.sub(rf"\b({names})\b", lambda found: f"my_{found[0][::-1]}", source)


def disguised(files):
    merged = "\n\n".join(reversed(files.values()))
    merged = re.sub(r'(?s) *""".*?"""\n', "", merged).replace(" = ", "=").replace(" -> None", "")
    names = "|".join(set(re.findall(r"self\.(\w+)=", merged)) | {"room", "d", "direction"})
    return {"all.py": renamed(merged, names).replace(":\n", ":  # my own idea\n")}


def similar(tmp_path, students, *arguments, roster=""):
    starter = ROOT / "reference/maze-pset/starter"
    write(tmp_path, {"class": students, "own.yaml": RUBRIC.format(starter), "roster.csv": roster})
    options = (
        "--assignment",
        "own.yaml",
        "--out",
        "out",
        *(["--roster", "roster.csv"] * bool(roster)),
    )
    run("grade", "class", *options, cwd=tmp_path)
    return json.loads(run("similar", "out", "--format", "json", *arguments, cwd=tmp_path).stdout)


def honest():
    return {name: files_of(SAMPLES / name) for name in HONEST}


def test_a_disguised_copy_ranks_first_and_changes_nothing(tmp_path):
    starter = files_of(ROOT / "reference/maze-pset/starter")
    students = honest() | {"one": ORIGINAL, "two": disguised(ORIGINAL)}
    found = similar(tmp_path, students | {"idle": starter, "idler": starter})
    assert found["pairs"][0]["students"] == ["one", "two"]
    assert not any("idle" in pair["students"] for pair in found["pairs"])
    assert 'class="line shared"' in (tmp_path / "out/similar/pair-1.html").read_text()
    for name in ("results.json", "feedback/one.html", "feedback/one.txt"):
        assert "similar" not in (tmp_path / "out" / name).read_text("utf-8")


def test_teammates_are_left_out_and_short_work_is_called_so(tmp_path):
    short = {"a.py": "def top(items):\n    return sorted(items, key=len)[-1] if items else None"}
    students = {"one": ORIGINAL, "two": ORIGINAL, "x": short, "y": short}
    found = similar(tmp_path, students, roster="id,team\none,red\ntwo,red\nx,\ny,\n")
    assert [(pair["students"], pair["too_short"]) for pair in found["pairs"]] == [
        (["x", "y"], True)
    ]
    assert "too short to tell" in run("similar", tmp_path / "out").stdout


def test_against_a_solution_or_an_earlier_class(tmp_path):
    write(tmp_path, {"public": ORIGINAL, "old": {"p": solution(), "q": ORIGINAL}, "none": {}})
    found = similar(tmp_path, honest() | {"new": disguised(ORIGINAL)}, "--against", "public")
    assert found["pairs"][0]["students"] == ["new", "public/public"]
    listed = run("similar", "out", "--against", "old", cwd=tmp_path).stdout.split("\n")
    assert {tuple(line.split()[1:3]) for line in listed[2:4]} == {
        ("textbook", "old/p"),
        ("new", "old/q"),
    }
    assert "no code in it" in refusal("similar", "out", "--against", "none", cwd=tmp_path)


def test_java_is_seen_through_too():
    source = solution("maze-pset-java")["solver/ImprovedSolver.java"]
    copy = re.sub(r"(?s)/\*.*?\*/|//[^\n]*|private |final ", "", source).replace(
        " {\n", "\n{ // so\n"
    )
    copy = renamed(copy, "marks|back|room|choice|direction|passage")
    one, other = ({mark for mark, _ in fingerprints({"A.java": text})} for text in (source, copy))
    assert one == other and len(one) > 50
