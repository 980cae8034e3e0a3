"""Spotting copies."""

import json
import re
import shutil

import pytest
from support import ROOT, SAMPLES, files_of, only_linux, refusal, run, solution, write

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
        *(["--roster", "roster.csv"] if roster else []),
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
    assert 'class="line shared rare"' in (tmp_path / "out/similar/pair-1.html").read_text()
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


def test_moved_declarations_and_new_methods_are_seen_through():
    steps = "double area = radius * radius * 3.14; show(area + radius / 2, radius - 1);"
    one = f"class A {{ void go(double radius) {{ {steps} }} }}"
    moved = steps.replace("double area", "area")
    other = f"class B {{ float area = 0; int n; void go(float radius) {{ int k = 0; {moved} }} }}"
    prints = [{mark for mark, _ in fingerprints({"A.java": text})} for text in (one, other)]
    assert prints[0] == prints[1] and len(prints[0]) > 10


def test_a_copy_after_long_padding_is_found(tmp_path):
    def padded(name):
        padding = f"# {name * 70}\n" * 1200
        return {"all.py": padding + "\n".join(ORIGINAL.values())}

    found = similar(tmp_path, honest() | {"one": padded("x"), "two": padded("y")})
    assert found["pairs"][0]["students"] == ["one", "two"] and found["pairs"][0]["shared"] == 1


@pytest.mark.slow
def test_every_copy_of_outside_work_is_listed(tmp_path):
    write(tmp_path / "public", ORIGINAL)
    copies = {f"copy{n}": disguised(ORIGINAL) | {"n.py": f"N = {n}"} for n in range(60)}
    found = similar(tmp_path, honest() | copies, "--against", "public")
    listed = {pair["students"][0] for pair in found["pairs"] if "public/public" in pair["students"]}
    assert listed >= copies.keys()


@only_linux
@pytest.mark.slow
def test_a_pairs_page(browser, tmp_path):
    common = {"common.py": files_of(SAMPLES / "textbook")["improved_solver.py"]}
    students = {f"s{n}": common for n in range(12)}
    similar(tmp_path, students | {"one": ORIGINAL | common, "two": disguised(ORIGINAL) | common})
    page = browser.new_page(viewport={"width": 1000, "height": 400})
    page.goto((tmp_path / "out/class.html").as_uri())
    page.get_by_role("link", name="one and two").click()
    colour = "line => getComputedStyle(line).backgroundColor"
    rare, usual = (page.locator(f".line.shared{kind}").first for kind in (".rare", ":not(.rare)"))
    assert rare.evaluate(colour) != usual.evaluate(colour)
    page.emulate_media(media="print")
    assert page.locator("section").first.evaluate("s => s.scrollHeight <= s.clientHeight")
    assert rare.evaluate("line => getComputedStyle(line).printColorAdjust") == "exact"
    assert "out of date" not in page.inner_text("main")
    write(tmp_path / "class/two", {"all.py": "X = 1"})
    run("grade", "class", "--assignment", "own.yaml", "--out", "out", cwd=tmp_path)
    page.reload()
    assert "This page is out of date" in page.inner_text("main")
    before = {path: path.read_bytes() for path in (tmp_path / "out/similar").iterdir()}
    shutil.rmtree(tmp_path / "out/similar")
    run("export", tmp_path / "out")
    assert {path: path.read_bytes() for path in before} == before
