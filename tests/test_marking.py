"""Manual items, and what becomes of people's marks."""

import json
import os
import shutil
import stat

import pytest
from support import (
    SAMPLES,
    STYLE,
    Reviewer,
    command,
    files_of,
    only_linux,
    refusal,
    rubric,
    run,
    scores,
    scores_in,
    shell,
    solution,
    stored,
    write,
)

from grader.model.anchors import anchor_at, locate

BOOK = "Student,ID,SIS Login ID,Section,Mazes (1)\nOne,1,a,A,{}\nTwo,2,b,A,{}\nThree,3,c,A,{}\n"


class Course:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"

    def grade(self, *arguments, text=STYLE):
        options = "--assignment", rubric(self.folder, text), "--out", self.out, "--seed", "test"
        done = run("grade", self.folder / "class", *options, *arguments)
        self.said = " ".join((done.stdout + done.stderr).split())
        return stored(self.out)

    def override(self, student, score, *arguments, author="Ann", reason="Agreed.", **options):
        why = "--author", author, "--reason", reason
        words = "override", self.out, "--student", student, "--score", score, *why, *arguments
        return run(*words, **options)

    def gradebook(self):
        self.said = run("export", self.out, "--gradebook", self.folder / "book.csv").stdout
        filled = scores_in((self.out / "book-filled.csv").read_text(), key=1)
        return [json.loads(filled[id]) if id in filled else "" for id in "123"]

    def feedback(self, student):
        return (self.out / f"feedback/{student}.txt").read_text("utf-8")


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("marking"))
    students = {"a": solution(), "b": files_of(SAMPLES / "right-hand")}
    write(course.folder, {"class": students, "book.csv": BOOK.format("", "", "")})
    course.grade()
    return course.folder


@pytest.fixture
def course(graded_once, tmp_path):
    return Course(shutil.copytree(graded_once, tmp_path / "course"))


def test_a_manual_item_waits_for_a_person(course):
    assert stored(course.out)["a"]["flags"] == ["awaiting-review"]
    assert "<strong>2</strong> of 2 left to mark" in (course.out / "class.html").read_text()
    course.override("A", 9, "--item", "style")
    assert course.gradebook() == [64, "", ""]
    assert "Awaiting review, so left as it was: Two (2)" in course.said
    assert "<strong>1</strong> of 2 left to mark" in (course.out / "class.html").read_text()
    checked = run("check", course.folder / "class/a", "--assignment", course.folder / "rubric.yaml")
    assert "55/55" in checked.stdout and "style is marked by hand" in checked.stdout


@pytest.mark.slow
def test_changing_a_deduction_changes_it_for_everyone(course):
    with Reviewer(course.out, "Ann") as ann:
        for student in "ab":
            ann.do(student, "tick", item="style", deduction="long")
    assert course.gradebook() == [63, 46, ""]
    course.grade(text=STYLE.replace("2, text: Split this method.", "4, text: Too long."))
    assert "of which 0 had to be run" in course.said
    assert course.gradebook() == [61, 44, ""]
    assert "Style, 4 off: Too long." in course.feedback("b")
    results = course.grade(text=STYLE.replace("long:", "other:"))
    assert "long is no longer in the rubric" in results["a"]["reasons"]["marks-stale"]


def test_two_notes_are_kept_and_two_scores_are_a_conflict(course):
    course.override("b", 10, "--item", "style", reason="Neat.")
    course.override("b", 8, "--item", "style", reason="But too long.")
    assert "Neat." in course.feedback("b") and "to 8: But too long." in course.feedback("b")
    assert "conflict" in course.override("b", 5, "--item", "style", author="Bo").stdout
    assert "Ann gives 8 and Bo gives 5" in (course.out / "class.html").read_text()
    assert course.gradebook() == ["", "", ""] and "in conflict" in course.said
    course.override("b", 6, "--item", "style", "--settle", author="Cy")
    assert course.gradebook() == ["", 44, ""]


@pytest.mark.slow
def test_a_decision_comes_first_and_keeps_its_share(course):
    course.override("b", 30, "--item", "wall_follower", reason="Appeal granted.")
    text = course.feedback("b")
    assert text.split("\n")[2:4] == [
        "From your marker:",
        "  Ann set wall_follower to 30: Appeal granted.",
    ]
    assert "Fix this first" not in text + (course.out / "feedback/b.html").read_text()
    typed = "overrides:\n- {student: a, item: wall_follower, score: 15, author: Ann, reason: Half.}"
    write(course.out, {"overrides.yaml": typed})  # by hand, so with no maximum
    for points, shares in ((40, [20, 40]), (20, [10, 20])):
        changed = f"{STYLE}      wall_follower: {{points: {points}}}"
        course.grade("--preview", text=changed)
        assert f"set for wall_follower is now {points}" in course.said
        assert [scores(r)["wall_follower"] for r in course.grade(text=changed).values()] == shares
    (course.out / "results.json").unlink()
    shutil.rmtree(course.out / ".store")
    write(course.out, {"overrides.yaml": typed.replace("Half.", "Just half.")})
    assert scores(course.grade(text=changed)["a"])["wall_follower"] == 10


@pytest.mark.slow
def test_removing_an_item_stops_nothing_whichever_way_it_was_scored(course):
    typed = "overrides:\n- {student: a, item: dig, score: 5, author: Ann, reason: Typed.}"
    write(course.out, {"overrides.yaml": typed.replace("dig", "digg")})
    assert "overrides.yaml:2: overrides[1]: There is no item 'digg'" in refusal(
        "export", course.out
    )
    write(course.out, {"overrides.yaml": typed})
    course.override("b", 5, "--item", "dig")
    for result in course.grade(text=f"{STYLE}      dig: null").values():
        assert "A mark on dig does not count" in result["reasons"]["marks-stale"]
    assert [scores(result)["dig"] for result in course.grade().values()] == [5, 5]


def test_a_reason_that_is_too_long_is_refused_everywhere(course):
    long, message = "x" * 2001, "1 to 2,000 characters. This one has 2,001"
    assert message in course.override("a", 1, reason=long, status=2).stderr
    with Reviewer(course.out, "Ann") as ann:
        assert message in ann.do("a", "score", 409, score="1", text=long)
    write(course.out, {"overrides.yaml": f"- {{student: a, score: 1, author: A, reason: {long}}}"})
    assert message in refusal("export", course.out)
    assert not list((course.out / "marks").glob("*.jsonl"))


@pytest.mark.slow
def test_of_a_typed_score_and_a_command_the_later_counts(course):
    course.override("a", 1)
    write(course.out, {"overrides.yaml": "- {student: a, score: 2, author: Ann, reason: Typed.}"})
    assert course.gradebook() == [2, "", ""]
    course.override("a", 3)
    assert course.gradebook() == [3, "", ""]
    run("override", course.out, "--student", "a", "--remove", "--author", "Bo")
    assert stored(course.out)["a"]["overrides"] == []
    assert "the 2 for 'a' was taken back" in run("export", course.out).stderr


@pytest.mark.slow
def test_a_choice_never_splits_a_side_that_has_grown_unseen(course):
    with Reviewer(course.out, "Ann") as ann:
        ann.do("a", "tick", item="style", deduction="long")
        course.override("a", 4, "--item", "style", author="Bo")
        sides = [change["id"] for change in stored(course.out)["a"]["overrides"]]
        copy = shutil.copytree(course.out, course.folder / "copy")
        ann.do("a", "tick", item="style", deduction="names")
    choice = {"item": "style", "mark": sides[1], "seen": " ".join(sides)}
    with Reviewer(course.out, "Bo") as here, Reviewer(copy, "Bo") as elsewhere:
        assert "Reload the page" in here.do("a", "keep", 409, **choice)
        elsewhere.do("a", "keep", **choice)
    shutil.copy(copy / "marks/Bo.jsonl", course.out / "marks")
    assert course.gradebook() == ["", "", ""]
    assert "Ann gives 6.5 and Bo gives 4" in stored(course.out)["a"]["reasons"]["conflict"]


@pytest.mark.slow
def test_points_taken_off_earlier_work_reach_no_gradebook_until_they_are_confirmed(course):
    with Reviewer(course.out, "Ann") as ann:
        ann.do("a", "tick", item="style", deduction="long")
        ann.do("b", "tick", item="style")
        for student in "ab":
            write(course.folder / "class" / student, {"more.py": ""})
        course.grade()
        assert course.gradebook() == ["", 48, ""] and "taken off earlier work" in course.said
        ann.do("a", "tick", item="style")
        assert course.gradebook() == [63, 48, ""]


def test_the_moved_scores_know_of_marks_that_were_not_exported(course):
    with Reviewer(course.out, "Ann") as ann:
        ann.do("a", "tick", item="style", deduction="long")
        course.grade("--preview")
        assert "No score would move" in course.said
        course.grade(text=STYLE.replace("points: 2,", "points: 3,"))
        assert "1 score moved" in course.said and "a 63 62 same work" in course.said


@pytest.mark.slow
def test_bonus_points_and_a_student_who_handed_in_nothing(course):
    assert "--bonus" in course.override("a", 12, "--item", "style", status=2).stderr
    course.override("a", 12, "--item", "style", "--bonus")
    assert "--no-submission" in course.override("c", 20, status=2).stderr
    course.override("c", 20, "--no-submission")
    assert course.gradebook() == [67, "", 20]
    course.grade("--roster", course.folder / "book.csv")
    course.override("3", 25)
    assert course.gradebook() == [67, "", 25]
    write(course.folder / "class/c", solution())
    assert "override-stale" in course.grade("--roster", course.folder / "book.csv")["c"]["flags"]


def test_marks_outlive_changed_work_and_keep_to_their_lines(course):
    lines = solution()["wall_follower.py"].split("\n")
    with Reviewer(course.out, "Ann") as ann:
        ann.do("a", "comment", file=2, line=13, text="On thirteen.")
        ann.do("a", "comment", file=2, line=16, text="On sixteen.")
        ann.do("a", "tick", item="style")
    assert f">  13 | {lines[12]}\n  Ann: On thirteen." in course.feedback("a")
    lines[15] += "  # changed"
    write(course.folder / "class/a", {"wall_follower.py": "\n".join(["# new", "", *lines])})
    result = course.grade()["a"]
    assert (result["score"], result["flags"]) == (65, ["marks-stale"])
    assert {c["text"]: c.get("line") for c in result["comments"]} == {
        "On thirteen.": 15,
        "On sixteen.": None,
    }
    assert "On a line that has changed since" in course.feedback("a")


def test_a_comment_never_moves_to_a_line_that_only_looks_the_same():
    old = "def f():\n    a()\n    return 1\ndef g():\n    a()\n    return 1\n"
    anchor = anchor_at("x.py", old, 6)
    assert locate(anchor, {"y.py": f"import os\n{old}"}) == ("y.py", 7)
    assert locate(anchor, {"x.py": old.partition("def g")[0]}) is None
    assert locate(anchor, {"x.py": f"{old}    a()\n    return 1\n"}) is None
    same = "x = 1\n" * 5
    assert locate(anchor_at("x.py", same, 3), {"x.py": f"y = 2\n{same}"}) is None


@pytest.mark.slow
def test_copies_joined_by_git(course):
    def git(folder, *words):
        return shell(
            ["git", "-C", folder, "-c", "user.name=T", "-c", "user.email=t@example.edu", *words]
        )

    copy = course.folder / "copy"
    for words in (["init"], ["add", "."], ["commit", "-m", "Graded"], ["clone", ".", copy]):
        git(course.out, *words)
    run("export", copy)
    for folder, author, deduction in ((course.out, "Ann", "long"), (copy, "Bo", "names")):
        with Reviewer(folder, author) as one:
            one.do("a", "tick", item="style", deduction="long")
            one.do("b", "tick", item="style", deduction=deduction)
            one.do("b", "comment", text=f"A note by {author}.")
        git(folder, "add", ".")
        git(folder, "commit", "-m", "Marks")
    git(course.out, "pull", "--no-rebase", "--no-edit", copy)
    with (course.out / "marks/Bo.jsonl").open("a") as file:
        file.write('{"format": 1, "id": "cut sh')
    assert course.gradebook() == [63, "", ""]
    assert "by Ann." in course.feedback("b") and "by Bo." in course.feedback("b")
    with Reviewer(course.out, "Bo") as bo:
        choice = next(c["id"] for c in stored(course.out)["b"]["overrides"] if c["author"] == "Ann")
        assert "not a whole mark" in bo.do("b", "keep", item="style", mark=choice)
    assert course.gradebook() == [63, 46, ""]


def test_the_server_answers_only_its_own_page(course):
    with Reviewer(course.out, "Ann") as ann:
        assert ann.address.startswith("http://127.0.0.1:")
        undo = {"action": "undo", "student": 0, "queue": "all"}
        assert ann.request("marks", undo)[0] == 200
        assert ann.request("/")[0] == ann.request("/guess/marks", undo)[0] == 403
        assert ann.request(Host="example.test")[0] == 403
        assert ann.request("marks", undo, Origin="http://example.test")[0] == 403
        assert ann.request("marks", ["nonsense"])[0] == 400
        assert "from 0 to 10" in ann.do("a", "score", 409, item="style", score="nan", text="x")
        assert "Write a reason" in ann.do("a", "score", 409, item="style", score="1", text=" ")
        assert "replaced since" in ann.do("a", "comment", 409, text="x", hash="0" * 12)
        assert "cannot be settled" in ann.do("a", "settle", 409, flag="awaiting-review")
    assert not list((course.out / "marks").glob("*.jsonl"))


def test_only_the_changed_students_feedback_is_written(course):
    before = (course.out / "feedback/a.html").stat().st_ino
    course.override("b", 1)
    assert (course.out / "feedback/a.html").stat().st_ino == before


@pytest.mark.parametrize("blocked", ["class.csv", "feedback/b.txt"])
def test_every_file_agrees_after_an_override_is_cut_short(course, blocked):
    (course.out / blocked).unlink()
    (course.out / blocked).mkdir()
    assert "The score is set" in course.override("b", 12.5, status=2).stderr
    (course.out / blocked).rmdir()
    run("export", course.out, "--format", "json")
    for name in ("class.csv", "class.html", "feedback/b.txt", "feedback/b.html", "results.json"):
        assert "12.5" in (course.out / name).read_text("utf-8")


@only_linux
def test_the_folder_is_private_unless_it_is_shared_with_a_group(course):
    def modes():
        return {stat.S_IMODE(p.stat().st_mode) & 0o77 for p in (course.out, *course.out.rglob("*"))}

    assert modes() == {0}
    shell(["chmod", "-R", "g+rwX", course.out])
    shell(["find", course.out, "-type", "d", "-exec", "chmod", "g+s", "{}", "+"])
    course.override("a", 1)
    assert modes() == {0o60, 0o70}


@only_linux
def test_a_read_only_folder_can_be_read(course):
    shell(["chmod", "-R", "a-w", course.out])
    start = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    words = "export", course.out, "--format", "csv"
    assert '"b",25,13' in shell([*start, *command(*words)]).stdout
    found = shell([*start, *command("similar", course.out, "--format", "json")]).stdout
    assert json.loads(found)["pairs"][0]["students"] == ["a", "b"]
    why = "--student", "a", "--score", 1, "--author", "A", "--reason", "B"
    refused = shell([*start, *command("override", course.out, *why)], status=2)
    assert "cannot be written" in refused.stderr


def test_a_manual_item_with_checks_is_refused(tmp_path):
    file = rubric(tmp_path, "items: {dig: {manual: true}}")
    assert "a manual item has no checks" in refusal("check", tmp_path, "--assignment", file)
