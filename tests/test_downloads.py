"""A messy download from each system, taken to its filled-in gradebook. All names are made up."""

import base64
import codecs
import csv

import pytest
from support import (
    SAMPLES,
    files_of,
    grade,
    in_visit,
    refusal,
    rubric,
    run,
    scores_in,
    shell,
    solution,
    under,
    write,
    zipped,
)

RIGHT, WRONG = solution(), files_of(SAMPLES / "right-hand")  # 100 and 83
LATE = """
late:
  deadline: 2026-10-05 23:59
  timezone: America/New_York
  per_day: 10%
"""


@pytest.fixture
def week(tmp_path):
    """Grades a download, then fills in a gradebook."""

    class Week:
        out = tmp_path / "out"
        book = tmp_path / "book.csv"

        def grade(self, files, late="", book=None):
            write(tmp_path, {"download.zip": zipped(files), "book.csv": book or ""})
            options = [
                "--prune",
                "--assignment",
                rubric(tmp_path, late),
                *(["--roster", self.book] if book else []),
            ]
            return grade(tmp_path / "download.zip", self.out, *options)

        def export(self, *options):
            self.said = run("export", self.out, "--gradebook", self.book, *options).stdout
            return (self.out / "book-filled.csv").read_bytes()

        def refusal(self, *options):
            return refusal("export", self.out, "--gradebook", self.book, *options)

    return Week()


def totals(results):
    return {id: result["score"] for id, result in results.items()}


def test_canvas(week):
    helped = in_visit("import helper; helper.ONE")
    helped["wall_follower-2.py"] = helped.pop("wall_follower.py")
    files = under("onestudent_11_901_", helped | {"helper-1.py": "ONE = 1"})
    files |= under("twoémile_LATE_12_902_", WRONG)
    files |= {"onestudent_13_903_hw_3_4_final.zip": zipped(under("__MACOSX/../hw/", WRONG))}
    files |= {"fourstudent_14_text.html": "<p>sorry</p>", "notes.txt": "?"}
    rows = [
        "Student;ID;SIS User ID;SIS Login ID;Section;Lab 1 (70);Mazes (71);Current Score",
        ";;;;;;Manual Posting;",
        "    Points Possible;;;;;20,00;100,00;(read only)",
        "One, Student;11;007;a;A;17,50;{};",
        "Two, Émile;12;008;b;A;;{};",
        "One, Student;13;009;c;A;;{};",
        "Four, Student;14;010;d;A;;EX;",
        "Five, Student;15;011;e;A;;55;",
    ]
    book = "\r\n".join(rows) + "\r\n"
    late = LATE + "  times: {'12': 2026-10-06 09:00}"
    results = week.grade(files, late, book.format("", "", "").encode("utf-8-sig"))
    assert totals(results) == {
        "fourstudent_14": 0,
        "notes.txt": 0,
        "onestudent_11": 100,
        "onestudent_13": 83,
        "twoémile_12": 74.7,
    }
    assert (results["twoémile_12"]["raw_score"], results["twoémile_12"]["penalty"]) == (83, 8.3)
    assert {"unknown-owner", "unmatched"} <= set(results["notes.txt"]["flags"])
    assert "Five, Student" in (week.out / "class.html").read_text()
    upload = [
        "Student;ID;SIS User ID;SIS Login ID;Section;Mazes (71)",
        ";;;;;Manual Posting",
        "Points Possible;;;;;100,00",
        "One, Student;11;007;a;A;100",
        "Two, Émile;12;008;b;A;74,7",
        "One, Student;13;009;c;A;83",
    ]
    assert week.export() == ("\r\n".join(upload) + "\r\n").encode("utf-8-sig")
    assert "would replace it" in week.refusal("--out", week.book)
    assert "No submission, so left as it was: Five, Student (15)" in week.said
    assert "out of 20" in week.refusal("--column", "lab 1")
    assert b"A;14,94\r" in week.export("--column", "lab 1", "--scale")
    assert "Earlier scores replaced: One, Student (11) had 17,50" in week.said


def test_canvas_late_without_a_time_is_flagged_not_guessed(week):
    results = week.grade(
        under("LATE_anon_a1B2c_901_", RIGHT) | under("anon_Z9y8x_902_", WRONG), LATE
    )
    assert totals(results) == {"anon_a1B2c": 100, "anon_Z9y8x": 83}
    assert [r["flags"] for r in results.values()] == [["late", "time-unknown"], []]


@pytest.mark.parametrize("marker", ["file_/", "file/", "file_"])
def test_moodle(week, marker):
    files = under(f"Student One_51_assignsubmission_{marker}", RIGHT)
    files |= {f"Student One_51_assignsubmission_{marker.replace('file', 'onlinetext')}a.html": ""}
    files |= under(f"Red-Student Two_52_assignsubmission_{marker}", WRONG)
    files |= under(f"Team Blue_55_assignsubmission_{marker}", files_of(SAMPLES / "dig-flips-y"))
    book = """Identifier,"Full name",Group,Grade,"Maximum grade","Last modified (submission)","Last modified (grade)"
Participant 51,Student One,,{},100.00,"Monday, 5 October 2026, 11:59 PM",-
Participant 52,Student Two,Red,{},100.00,"Wednesday, 7 October 2026, 12:00 AM",-
Participant 53,Student Three,Team Blue,{},100.00,"Monday, 5 October 2026, 9:14 PM",-
Participant 54,Student Four,Team Blue,{},100.00,"Monday, 5 October 2026, 9:14 PM",-
Participant 55,Student Five,,,100.00,-,-
"""  # noqa: E501
    week.grade(files, LATE + "  download_timezone: America/New_York", book.format("", "", "", ""))
    filled = week.export().decode()
    assert filled.startswith("Identifier,Full name,Group,Grade,Last modified (submission),Last")
    assert list(scores_in(filled, 3).values()) == ["100", "66.4", "91", "91"]
    assert 'tick "Allow updating records' in week.said


@pytest.mark.slow
def test_moodle_never_takes_a_groups_id_for_a_participants(week):
    files = under("Team Blue_55_assignsubmission_file/", RIGHT)
    files |= under("Student One_51_assignsubmission_file/", WRONG)
    book = "ID,Name,Bewertung,Geändert (Abgabe),Geändert (Bewertung)\n"
    book += "Teilnehmer/in51,Student One,{},-,-\nTeilnehmer/in55,Student Five,,-,-\n"
    week.grade(files, book=book.format("").encode("cp1252"))
    assert "--column" in week.refusal()
    upload = book.format(83).partition("Teilnehmer/in55")[0]
    assert week.export("--column", "Bewertung") == upload.encode("cp1252")
    assert "Not in this gradebook: Team Blue_55" in week.said


def test_blackboard(week):
    def attempt(user, time, files, mangled=""):
        stem = f"Lab_2_{user}_attempt_2026-10-{time}"
        receipt = (
            f"Name: Student {user} ({user})\nComments:\nFiles:\n\tOriginal filename: x\n\nFiles:\n"
        )
        names = {name: f"{stem}_{name.replace('helper', mangled)}" for name in files}
        for name, stored in names.items():
            receipt += f"\tOriginal filename: {name}\n\tFilename: {stored}\n"
        return {f"{stem}.txt": receipt} | {names[name]: code for name, code in files.items()}

    helped = in_visit("import helper; helper.ONE") | {"helper.py": "ONE = 1"}
    files = attempt("a_one", "04-10-00-00", WRONG) | attempt("a_one", "05-23-59-59", helped, "h3lp")
    files |= attempt("b_one", "06-00-00-00", WRONG) | attempt("c.two", "08-12-00-00", RIGHT)
    book = '"Last Name"\t"First Name"\t"Username"\t"Total [Total Pts: up to 100] |1"\t'
    book += '"Lab 2 [Total Pts: 100 Score] |48"\r\n'
    book += "".join(f'"X"\t"Y"\t"{user}"\t""\t"{{}}"\r\n' for user in ("a_one", "b_one", "c.two"))
    empty = codecs.BOM_UTF16_LE + book.format("Needs Grading", "", "").encode("utf-16-le")
    assert "time-unknown" in week.grade(files, LATE, empty)["b_one"]["flags"]
    late = LATE + "  download_timezone: America/New_York\n  extensions: {c.two: 2026-10-08 12:00}"
    results = week.grade(files, late, empty)
    assert results["a_one"]["remarks"] == ["The latest of 2 attempts was graded."]
    upload = book.replace('"Total [Total Pts: up to 100] |1"\t', "").replace('""\t', "")
    assert week.export() == codecs.BOM_UTF16_LE + upload.format(100, 74.7, 100).encode("utf-16-le")


def test_brightspace(week):
    files = under("61-90 - Student One - Oct 5, 2026 914 AM/", WRONG)
    files |= under("61-90 - Student One - Oct 5, 2026 1149 AM/", RIGHT) | {"index.html": ""}
    files |= under("62-90 - Same Name - Oct 5, 2026 9:14 PM - ", WRONG)
    files |= under("63-90 - Same Name - Oct 5, 2026 2114/", files_of(SAMPLES / "dig-flips-y"))
    book = "OrgDefinedId,Last Name,First Name,Mazes Points Grade <Numeric MaxPoints:100>,End-of-Line Indicator\n"  # noqa: E501
    book += "#001,One,Student,{},#\n#002,Name,Same,{},#\n#003,Name,Same,{},#"
    results = week.grade(files, book=book.format("", "", ""))
    assert results["Student One_61-90"]["identity"]["time"] == "2026-10-05T11:49:00"
    assert "Same Name_62-90 could be Same Name (002) or Same Name (003)" in week.refusal()
    assert not (week.out / "book-filled.csv").exists()
    asked = week.refusal("--match", "Same Name_62-90=003", "--match", "Same Name_63-90=#002")
    assert "Student One_61-90 -> Student One (001)" in asked and "Same Name" not in asked
    upload = "OrgDefinedId,Mazes Points Grade <Numeric MaxPoints:100>,End-of-Line Indicator\n"
    assert week.export("--confirm-names").decode() == f"{upload}#001,100,#\n#002,91,#\n#003,83,#"


def test_gradescope(week):
    metadata = f"""---
submission_1:
  :submitters:
  - :name: !binary |-
      {base64.b64encode("Émile One".encode()).decode()}
    :sid: '007'
    :email: one@example.edu
  :created_at: 2026-10-06 03:59:59.123456000 Z
  :results: {{score: null}}
  :history:
  - :created_at: 2026-10-09 00:00:00.000000000 Z
    :submitters: []
...
submission_2:
  :submitters:
  - {{":name": Student Two, ":sid": 8, ":email": two@example.edu}}
  - :name: Student Three
    :email: three@example.edu
  :created_at: 2026-10-06 04:00:00.000000000 Z
submission_3:
  :submitters:
  - :name: Student Four
    :email: four@example.edu
"""
    files = {"submission_metadata.yml": metadata} | under("submission_1/", RIGHT)
    book = "Student,ID,SIS User ID,SIS Login ID,Section,Mazes (1)\n"
    book += '"One, E.",8,007,a,A,{}\n"Two, S.",2,x,two@example.edu,A,{}\n'
    book += '"Three, Student",3,y,c,A,{}\n"Four, Student",4,z,d,A,\n'
    files = under("assignment_9_export/", files | under("submission_2/", WRONG))
    results = week.grade(files, LATE, book.format("", "", ""))
    assert results["four@example.edu"]["score"] is None
    assert week.export().decode() == book.format(100, 74.7, 74.7).partition('"Four')[0]


def test_git_clones(tmp_path):
    folder = tmp_path / "cs-1-mazes_submissions_2026_10_07_T_09_00_00"
    for login, time in (
        ("on-time", "2026-10-05T23:00:00-04:00"),
        ("late", "2026-10-06T23:00:00-04:00"),
    ):
        clone = write(folder / f"cs-1-mazes-{login}", RIGHT | {"result.json": "{}"})
        git = ["git", "-C", clone, "-c", "user.name=Test", "-c", "user.email=test@example.edu"]
        for words in (
            ["init"],
            ["add", "."],
            ["commit", "-m", "Work"],
            ["gc"] if login == "late" else ["status"],
        ):
            shell(git + words, env={"GIT_COMMITTER_DATE": time})
    write(folder, {"scores.csv": ""})
    write(
        tmp_path,
        {"r.csv": "Class list\n\nname, github_username,Mark\nA,on-time,\nB,LATE,\nC,gone,\n"},
    )
    options = "--assignment", rubric(tmp_path, LATE), "--roster", tmp_path / "r.csv"
    done = run("grade", folder, "--out", tmp_path / "out", "--format", "csv", *options)
    rows = [
        (r["name"], r["raw"], r["penalty"], r["total"])
        for r in csv.DictReader(done.stdout.splitlines())
    ]
    assert rows == [("B", "100", "10", "90"), ("A", "100", "0", "100")]
    assert "no submission: C (gone)" in done.stderr


@pytest.mark.parametrize(
    ("content", "phrase"), [(b"PK\x03\x04", "Save it as CSV"), (b"a,b\n1,2", "no row of headings")]
)
def test_what_is_not_a_roster(tmp_path, content, phrase):
    write(tmp_path, {"r.csv": content})
    assert phrase in refusal("grade", SAMPLES, "--roster", tmp_path / "r.csv", cwd=tmp_path)


@pytest.mark.parametrize("prefix", ["maze_10_05_", "pset_3_2026_"])
def test_names_that_only_look_like_canvas_are_not_merged(week, prefix):
    files = under(prefix, {"a.zip": zipped(RIGHT), "b.zip": zipped(WRONG)})
    assert totals(week.grade(files)) == {f"{prefix}a": 100, f"{prefix}b": 83}


def test_a_wrapped_download_is_opened_and_sections_are_flagged(week):
    canvas = under("team_1_4111_901_", RIGHT) | under("team_2_4112_902_", WRONG)
    results = week.grade({"canvas/submissions.zip": zipped(canvas)})
    assert {r["identity"]["lms_id"]: r["score"] for r in results.values()} == {
        "4111": 100,
        "4112": 83,
    }
    results = week.grade(under("section-a/", canvas) | under("section-b/", solution("path-lab")))
    assert "several-works" in results["section-a"]["flags"]
    assert "nothing-found" in results["section-b"]["flags"]


def test_work_handed_in_a_file_at_a_time_is_flagged(week):
    files = {
        f"61-90 - Student One - Oct 5, 2026 91{minute} PM/{name}": code
        for minute, (name, code) in enumerate(RIGHT.items())
    }
    (result,) = week.grade(files).values()
    assert "partial-attempt" in result["flags"]
    assert "Only earlier ones have enchanted_maze.py, improved_solver.py." in result["remarks"]


@pytest.mark.slow
def test_names_are_not_turned_round_and_used_columns_are_not_assumed(week):
    files = under("61-90 - Alpha Beta - Oct 5, 2026 914 AM/", RIGHT)
    files |= under("62-90 - Gamma Delta - Oct 5, 2026 914 AM/", WRONG)
    book = "Username,First Name,Last Name,Midterm Points Grade\n"
    book += "a,Alpha,Beta,{}\nb,Beta,Alpha,\nc,Delta,Gamma,\n"
    week.grade(files, book=book.format(41))
    assert "--column" in week.refusal()
    assert scores_in(week.export("--column", "Midterm", "--confirm-names").decode()) == {"a": "100"}
