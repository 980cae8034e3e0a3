"""A term: late days across assignments, and one table. No figure here was taken from the code."""

import csv
import json
import re

import pytest
from support import course, grade, refusal, run, scores_in, stored, under, write, zipped

ROSTER = """Name,Login,Email,Group,Score
Student One,one,one@example.edu,,
Student Two,two,two@example.edu,,
=Student <b>Three,three,three@example.edu,,
"""
COURSE = """format: 1
roster: roster.csv
timezone: Europe/Paris
late_days: {total: 3, each: 2}
assignments: [grades/c, grades/a, grades/b]
matches: {team: [one, three], octocat: two}
"""
WORK = {"a.py": "def work(): return 1"}
REFEREE = """def cases(dice, hidden): return [1]
def judge(case, student): student.call()
"""
DEADLINES = {"a": 1, "b": 11, "c": 21}  # of October


def hand_in(home, id, days_late, extensions=""):
    """Grade a batch in which everyone has 10 points, and each is so many days late."""
    times = json.loads(path.read_text()) if (path := home / f"{id}.json").exists() else {}
    times |= {who: f"2026-10-{DEADLINES[id] + days:02} 12:00" for who, days in days_late.items()}
    path.write_text(json.dumps(times))
    late = f"deadline: 2026-10-{DEADLINES[id]:02} 23:59, per_day: 10%, times: {json.dumps(times)}"
    top = f"roles: {{it: {{function: work}}}}\nlate: {{{late}, extensions: {{{extensions}}}}}"
    check = "it: {kind: referee, file: referee.py, role: it, points: 10}"
    _, file = course(home / id, check, {"referee.py": REFEREE}, top)
    file.write_text(file.read_text().replace("id: own", f"id: {id}"))
    write(
        home, {"batch.zip": zipped({f"{who}/a.py": f"{WORK['a.py']} # {who}" for who in days_late})}
    )
    return run("grade", "batch.zip", "--assignment", file, cwd=home)


@pytest.fixture
def home(tmp_path):
    write(tmp_path, {"roster.csv": ROSTER, "course.yaml": COURSE})
    hand_in(tmp_path, "a", {"one": 3, "two": 0})
    hand_in(tmp_path, "b", {"team": 2, "octocat": 1})
    hand_in(tmp_path, "c", {"one@example.edu": 1, "Student Two": 2})
    return tmp_path


def table(home):
    rows = csv.DictReader(
        run("term", "course.yaml", "--format", "csv", cwd=home).stdout.splitlines()
    )
    return {
        row["student"]: [row[k] for k in ("a", "b", "c", "total", "late days left")] for row in rows
    }


def gradebook(home, id):
    done = run("export", f"grades/{id}", "--gradebook", "roster.csv", "--column", "Score", cwd=home)
    return list(scores_in((home / f"grades/{id}/roster-filled.csv").read_text()).values()), done


def snapshot(home):
    files = (path for path in home.rglob("*") if path.is_file() and ".store" not in path.parts)
    return {path: path.read_bytes() for path in files}


def test_days_are_spent_by_deadline_and_given_back(home):
    scores, done = gradebook(home, "a")
    assert scores == ["", "10", ""] and "run `term`" in done.stdout

    # One has 2 of 3 days covered in a, so the team has only 1 for its 2 in b, and none is left.
    assert table(home) == {
        "one": ["9", "9", "9", "27", "0"],
        "two": ["10", "10", "10", "30", "0"],
        "three": ["", "9", "", "9", "2"],
    }
    assert [gradebook(home, id)[0] for id in "ab"] == [["9", "10", ""], ["9", "10", "9"]]
    said = " ".join((home / "grades/a/feedback/one.txt").read_text().split())
    assert "2 used here, for work that is 3 days late" in said and "you have 1 of 3 left" in said
    before = snapshot(home)
    table(home)
    assert snapshot(home) == before
    page = (home / "grades/term.html").read_text()
    assert "Nothing handed in for a, c." in page and "<b>" not in page
    assert "'=Student" in (home / "grades/term.csv").read_text()

    # An extension, and a late batch that takes days which a later assignment had.
    done = hand_in(home, "a", {"three": 5}, "one: 2026-10-04 23:59")
    assert "maze-grader term course.yaml" in done.stderr
    assert stored(home / "grades/a")["three"]["withheld"]
    to_fill = "--gradebook", "roster.csv", "--column", "Score"
    assert "out of date for one@example.edu" in refusal("export", "grades/c", *to_fill, cwd=home)
    assert table(home) == {
        "one": ["10", "9", "10", "29", "1"],
        "two": ["10", "10", "10", "30", "0"],
        "three": ["7", "9", "", "16", "0"],
    }
    write(home, {"course.yaml": COURSE.replace("each: 2", "each: 2, extra: {three: 1}")})
    assert [row[1] for row in table(home).values()] == ["10", "10", "10"]
    write(home, {"course.yaml": COURSE.replace("late_days:", "#")})
    students = json.loads(run("term", "--format", "json", cwd=home).stdout)["students"]
    assert [one["total"] for one in students] == [27, 27, 13]
    assert gradebook(home, "a")[0] == ["10", "10", "5"]


@pytest.mark.slow
def test_an_extension_needs_no_new_grading(home):
    table(home)
    feedback = home / "grades/a/feedback/one.txt"
    said = " ".join(feedback.read_text().split())
    assert "late (2026-10-04 12:00 CEST, due 2026-10-01 23:59 CEST): 10 less 10% (1)." in said
    granted = "extensions: {one: 2026-10-04 23:59, three: 2026-10-09 23:59"  # three has no work yet
    file = home / "a/assignment.yaml"
    file.write_text(file.read_text().replace("extensions: {", granted))
    to_fill = "--gradebook", "roster.csv", "--column", "Score"
    assert "dates have changed" in refusal("export", "grades/a", *to_fill, cwd=home)
    assert "out of date for team" in refusal("export", "grades/b", *to_fill, cwd=home)
    assert table(home)["one"] == ["10", "10", "10", "30", "0"]
    assert gradebook(home, "a")[0] == ["10", "10", ""] and "in late" not in feedback.read_text()
    assert not json.loads((home / "grades/a/results.json").read_text())["warnings"]
    before = snapshot(home)
    table(home)
    assert snapshot(home) == before


@pytest.mark.slow
def test_feedback_says_that_a_final_score_replaces_the_penalty(home):
    table(home)
    score = "--student", "one", "--score", "10", "--author", "TA", "--reason", "Ill"
    run("override", "grades/a", *score, cwd=home)
    said = " ".join((home / "grades/a/feedback/one.txt").read_text().split())
    assert "less 10% (1). The final score that was set replaces this." in said


@pytest.mark.slow
def test_bad_input_is_refused_and_changes_nothing(home):
    grade(
        home / "batch.zip",
        home / "grades/again",
        "--assignment",
        home / "c/assignment.yaml",
        "--course",
        home / "course.yaml",
    )
    for old, new, words in [
        ("grades/b]", "grades/b, grades/d]", "course.yaml:5: assignments[4]: there is no folder"),
        ("grades/b]", "grades/b, grades/again]", "holds the assignment 'c', and so does grades/c"),
        ("grades/b]", "grades/b, ./grades/b]", "grades/b is listed twice"),
        ("grades/b]", "grades/b, a]", "it holds no graded class"),
        ("octocat: two", "octocat: four", "course.yaml:6: matches.octocat: nobody in"),
        ("octocat: two", "octocat: two, cat: two", "no folder has a submission called 'cat'"),
        (", octocat: two", "", "octocat is not on it"),
        ("octocat: two", "octocat: one", "is one of 2 submissions that match"),
        ("each: 2", "extra: {four: 1}", "late_days.extra.four: nobody in"),
        ("roster.csv", "other.csv", "course.yaml:2: roster: there is no file"),
        ("Paris", "Pariss", "Did you mean 'Europe/Paris'?"),
        ("format: 1", "format: 2", "Upgrade maze-grader"),
    ]:
        before = snapshot(write(home, {"course.yaml": COURSE.replace(old, new)}))
        assert words in refusal("term", cwd=home)
        assert snapshot(home) == before
    text = (file := home / "c/assignment.yaml").read_text()
    next_week = text.replace("10-21 23:59", "10-28 23:59")
    nobodys = text.replace("extensions: {", "extensions: {four: 2026-10-22 23:59")
    write(home, {"course.yaml": COURSE, "c/copy.yaml": next_week})
    grading = "grade", "batch.zip", "--assignment"
    for changed, command, words in [
        (text, (*grading, "c/copy.yaml"), "holds the results of c/assignment.yaml, which has the"),
        (f"{next_week}title: Next week\n", (*grading, file), "an `id:` of its own"),
        (nobodys, (*grading, file), "late.extensions.four: nobody in"),
        (nobodys, ("term",), "late.extensions.four: nobody in"),
        (text, ("term", "--student", "four"), "maze-grader: nobody in"),
    ]:
        before = snapshot(write(home, {"c/assignment.yaml": changed}))
        assert words in refusal(*command, cwd=home)
        assert snapshot(home) == before
    (home / "course.yaml").unlink()
    assert "'timezone' is missing" in refusal(
        "grade", "batch.zip", "--assignment", "c/assignment.yaml", cwd=home
    )


WORKSHEET = """Identifier,Full name,Email address,Status,Grade,Last modified (submission)
Participant 71,Student One,one@example.edu,Submitted for grading,,"Sunday, 4 October 2026, 9:14 AM"
Participant 72,Student Two,two@example.edu,"No submission - Extension granted until: Tuesday, 1 January 2999, 9:00 AM",,-
"""


def test_a_worksheet_is_not_lost_to_the_courses_roster_and_both_name_students(tmp_path):
    text = "format: 1\nroster: roster.csv\nassignments: [grades/own]\nlate_days: {total: 1}\n"
    download = zipped({"Student One_71_assignsubmission_file/a.py": WORK["a.py"]})
    files = {"course.yaml": f"{text}timezone: UTC\ndownload_timezone: UTC\n", "roster.csv": ROSTER}
    write(tmp_path, files | {"sheet.csv": WORKSHEET, "moodle.zip": download})
    top = "roles: {it: {function: work}}\nlate: {deadline: 2026-10-01 23:59, per_day: 10%}\n"
    check = "it: {kind: referee, file: referee.py, role: it, points: 10}"
    assignment = course(
        tmp_path / "own", check, {"referee.py": REFEREE}, f"{top}reveal_hidden: 2026-10-02"
    )
    for roster in (("--roster", "sheet.csv"), ()):
        run("grade", "moodle.zip", *assignment, *roster, cwd=tmp_path)
        run("term", cwd=tmp_path)
        shown = run("export", "grades/own", "--student", "one", "--format", "json", cwd=tmp_path)
        results = json.loads(shown.stdout)
        assert results["submissions"][0]["score"] == 8 and "hidden_revealed" not in results


@pytest.mark.slow
def test_a_partner_who_joins_the_roster_later_gets_the_score_and_a_new_time_counts(tmp_path):
    def download(day):
        people = ", ".join(f"{{name: {n}, email: {n}@example.edu}}" for n in ("one", "four"))
        about = (
            f"submission_1:\n  submitters: [{people}]\n  created_at: 2026-10-0{day} 12:00:00 Z\n"
        )
        about = re.sub(r"(submitters|name|email|created_at): ", r'":\1": ', about)
        files = {"submission_metadata.yml": about, "submission_1/a.py": WORK["a.py"]}
        write(tmp_path, {"export.zip": zipped(under("assignment_1_export/", files))})
        run("grade", "export.zip", *assignment, cwd=tmp_path)

    text = "format: 1\nroster: roster.csv\nassignments: [grades/own]\ntimezone: UTC\n"
    write(tmp_path, {"course.yaml": text, "roster.csv": ROSTER})
    top = "roles: {it: {function: work}}\nlate: {deadline: 2026-10-01 23:59, per_day: 10%}\n"
    check = "it: {kind: referee, file: referee.py, role: it, points: 10}"
    assignment = course(tmp_path / "own", check, {"referee.py": REFEREE}, top)
    download(1)
    download(3)
    assert "has a member who is not on it" in refusal("term", cwd=tmp_path)
    write(tmp_path, {"roster.csv": f"{ROSTER}Student Four,four,four@example.edu,,\n"})
    students = json.loads(run("term", "--format", "json", cwd=tmp_path).stdout)["students"]
    assert [one["total"] for one in students] == [8, 0, 0, 8]
