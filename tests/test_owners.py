"""Never the wrong person, never the wrong number. All names are made up."""

import csv
import io
import re
import zipfile
from random import Random

import openpyxl
import pytest
import yaml
from support import (
    course,
    grade,
    refusal,
    rubric,
    run,
    scores_in,
    shell,
    solution,
    stored,
    under,
    write,
    zipped,
)

RULES = "".join(
    f"no_{name}: {{kind: rules, forbid_imports: [{name}], points: {points}}}\n      "
    for name, points in (("os", 1), ("re", 2), ("sys", 3), ("json", 4))
)
LATE = """late:
  deadline: 2026-10-31 23:59
  timezone: America/New_York
  download_timezone: America/New_York
  per_day: 10%
"""


def work(score=10, mark=""):
    """Return a file that earns 10, 9, 7, 4 or 0 points. No code is run, so it is quick."""
    lost = ["os", "re", "sys", "json"][: {10: 0, 9: 1, 7: 2, 4: 3, 0: 4}[score]]
    return {
        "w.py": "".join(f"import {name}\n" for name in lost) + f"def f(x): return x, '{mark}'\n"
    }


class Week:
    def __init__(self, folder):
        self.folder, self.out, self.book = folder, folder / "out", folder / "book.csv"

    def grade(self, files, *options, late=""):
        own = course(self.folder, RULES, {"download.zip": zipped(files)}, late)
        return grade(self.folder / "download.zip", self.out, *own, *options)

    def fill(self, book, *options):
        write(self.folder, {"book.csv": book.replace("{}", "")})
        self.said = run("export", self.out, "--gradebook", self.book, *options).stdout
        return (self.out / "book-filled.csv").read_text("utf-8")

    def refuses(self, book, *options):
        write(self.folder, {"book.csv": book.replace("{}", "")})
        return refusal("export", self.out, "--gradebook", self.book, *options)

    def returned(self, system):
        self.said = run("export", self.out, "--feedback", system).stdout
        with zipfile.ZipFile(self.out / f"feedback-{system}.zip") as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.fixture
def week(tmp_path):
    return Week(tmp_path)


def gradescope(*submissions):
    files, records = {}, {}
    for number, (people, code) in enumerate(submissions):
        listed = [dict(zip((":name", ":sid", ":email"), one, strict=True)) for one in people]
        records[f"submission_{number}"] = {":submitters": listed}
        files |= under(f"submission_{number}/", code)
    return files | {"submission_metadata.yml": yaml.safe_dump(records)}


CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section,Work (5)\n"


def test_a_namesake_with_another_id_gets_nothing(week):
    week.grade(
        gradescope(
            ([("Same Name", "7099", "same2@example.edu")], work()),
            ([("Other One", "007001", "other@example.edu")], work(9)),
        )
    )
    book = f'{CANVAS}"Name, Same",1,7042,same,A,\n"One, Other",2,7001,other,A,{{}}\n'
    assert scores_in(week.fill(book), key=1) == {"2": "9"}
    assert "Not in this gradebook: same2@example.edu" in week.said


def test_canvas_names_with_combining_marks_and_two_attempts(week):
    files = {}
    for id, name in enumerate(
        ("i\u0307ki", "\u0926\u094b\u0928\u094b\u0902", "\u0e19\u0e49\u0e33"), 11
    ):
        files |= under(f"{name}_{id}_9{id}_", work()) | {f"{name}_{id}_8{id}_notes.txt": ""}
    files |= {"again_14_1000_w-1.py": work(9)["w.py"], "again_14_999_w.py": work(4)["w.py"]}
    assert sorted(r["score"] for r in week.grade(files).values()) == [9, 10, 10, 10]
    book = CANVAS + "".join(f"S{id},{id},,,A,{{}}\n" for id in range(11, 15))
    assert week.fill(book) == book.format(10, 10, 10, 9)


@pytest.mark.slow
def test_a_second_repository_is_asked_about_and_the_answer_is_remembered(week):
    files = (
        {"mazes-user/README.md": ""} | under("mazes-user-1/", work()) | under("mazes-b/", work(9))
    )
    week.grade(under("mazes-submissions/", files))
    book = "github_username,own\nuser,{}\nb,{}\n"
    assert "user-1 is one of 2 submissions" in week.refuses(book)
    assert week.fill(book, "--match", "USER-1=User", "--match", "user=") == book.format(10, 9)
    assert week.fill(book) == book.format(10, 9)


@pytest.mark.slow
def test_maxima_scales_and_decimal_marks(week):
    week.grade(under("Student One_51_assignsubmission_file/", work(7)))
    german = "ID,Name,Bewertung,Bestwertung,Geändert (Abgabe),Geändert (Bewertung)\n"
    german += 'Teilnehmer/in51,Student One,{},"5,00",-,-\n'
    assert scores_in(week.fill(german, "--column", "Bewertung", "--scale"), 2) == {
        "Teilnehmer/in51": "3,5"
    }
    assert "out of 5" in week.refuses(german, "--column", "Bewertung")
    plain = "name,own [20]\nStudent One,{}\n"
    assert "--out-of" in week.refuses(plain, "--scale")
    assert week.fill(plain, "--out-of", "20") == plain.format(14)
    scale = 'Identifier,Full name,Grade,Scale\nParticipant 51,Student One,,"Fail\nPass"\n'
    assert "takes a scale (Fail Pass)" in week.refuses(scale, "--scale")
    dots = f'{CANVAS}  Points Possible,,,,,5\n"One, Student",1,,,"1,2",{{}}\n'
    assert week.fill(dots, "--scale") == dots.format(3.5).replace("  Points", "Points")


@pytest.mark.slow
def test_rows_that_the_lms_would_not_take_are_left_and_listed(week):
    files = {"Student 4_54_assignsubmission_file/a.pdf": ""}
    for n in (1, 2, 3):
        files |= under(f"Student {n}_5{n}_assignsubmission_file/", work(9, n))
    book = (
        "Identifier,Full name,Status,Grade,Maximum grade,Grade can be changed,Feedback comments\n"
    )
    book += "Participant 51,Student 1,Submitted for grading,{},10.00,Yes,See me.{}\n"
    book += "Participant 52,Student 2,Submitted for grading,,10.00,No,\n"
    book += "Participant 53,Student 3,Draft (not submitted),{},10.00,Yes,\n"
    book += "Participant 54,Student 4,Submitted for grading,{},10.00,Yes,\n"
    write(week.folder, {"roster.csv": book.replace("{}", "")})
    results = week.grade(files, "--roster", week.folder / "roster.csv")
    assert "draft" in results["Student 3_53"]["flags"]
    upload = (
        "Identifier,Full name,Grade\nParticipant 51,Student 1,9\n{}Participant 54,Student 4,0\n"
    )
    assert week.fill(book) == upload.format("")
    for line in (
        "Filled in 2",
        "Locked in Moodle.*Student 2",
        "A draft.*Student 3",
        "no code.*Student 4",
    ):
        assert re.search(line, week.said)
    assert week.fill(book, "--drafts") == upload.format("Participant 53,Student 3,9\n")
    assert ",9,See me. Score: 9/10 (work 9/10). The checks" in week.fill(book, "--comments")
    assert week.fill(f'{CANVAS}"1, Student",1,,,A,N/A\n') == CANVAS and "N/A" in week.said


DRAFTS = [
    *(
        "Entwurf (nicht abgegeben) - 2 Tage zu spät",
        "Чернетка (не здано)",
        "草稿\uff08尚未繳交\uff09",
    ),
    *(
        "Προσχέδιο (δεν υποβλήθηκε)",
        "Bosquexo (non entregado)",
        "초안(미제출)",
        "مسودة (غير مسلمة)\u200f",
    ),
]


@pytest.mark.parametrize("more", ["{}", "user@example.edu,{}", "{},Talde A"])
@pytest.mark.slow
def test_moodles_drafts_and_locked_rows_are_left_in_any_language(week, more):
    """The submitted status and the two words of the last column are not known to the grader."""
    handed_in = "Kalifikatzeko bidalita - 延長 (月曜日)"
    rows = [(handed_in, "Bai"), (handed_in, "Ez"), ("(x) y", "Bai"), *((d, "Bai") for d in DRAFTS)]
    book = (
        f"ID,Izena,{more.format('Egoera').replace('@', '')},Nota,Gehienez,Aldagarria,A (a),B (b)\n"
    )
    files = {}
    for n, (status, changeable) in enumerate(rows):
        files |= under(f"Student {n}_5{n}_assignsubmission_file/", work(9, n))
        book += f"Kidea 5{n},Student {n},{more.format(status)},,10.00,{changeable},-,-\n"
    week.grade(files)
    assert scores_in(week.fill(book, "--column", "Nota"), -3) == {"Kidea 50": "9"}
    assert re.search("May be locked in Moodle, going by 'ez'.*Student 1", week.said)
    assert re.search("cannot be told.*Student 2", week.said)
    assert all(f"Student {n} " in week.said for n in range(1, len(rows)))
    assert len(scores_in(week.fill(book, "--column", "Nota", "--drafts"))) == len(rows)


@pytest.mark.slow
def test_a_confirmed_brightspace_id_keeps_a_leavers_score_from_their_namesake(tmp_path):
    first, second = Week(tmp_path), Week(tmp_path)
    second.out = tmp_path / "later"
    headings = "OrgDefinedId,Last Name,First Name,own Points Grade,End-of-Line Indicator\n"
    for week, box in ((first, 90), (second, 91)):
        files = under(f"61-{box} - Same Name - Oct 5, 2026 914 PM/", work())
        week.grade(files | under(f"62-{box} - Other One - Oct 5, 2026 914 PM/", work(9)))
    book = f"{headings}#001,Name,Same,,#\n#002,One,Other,,#\n"
    assert "Same Name_61-90 -> Same Name (001)" in first.refuses(book)
    assert not (first.out / "book-filled.csv").exists()
    assert first.fill(book, "--confirm-names") == first.fill(book)
    filled = second.fill(f"{headings}#003,Name,Same,,#\n#002,Renamed,Other,,#\n")
    assert scores_in(filled, 1) == {"#002": "9"}
    assert "Not in this gradebook: Same Name_61-91" in second.said


def test_a_match_counts_at_once_for_an_extension_and_may_be_typed(week):
    late = f"{LATE}  extensions: {{dee@example.edu: 2026-11-04 12:00}}"
    results = week.grade(under("Lab_x_attempt_2026-11-03-10-00-00_", work()), late=late)
    book = "id,email,own\n1,dee@example.edu,{}\n2,eve@example.edu,{}\n"
    assert results["x"]["score"] == 7
    assert week.fill(book, "--match", "x=1", "--author", "Ann") == book.format(10, "")
    assert '"kind": "match"' in (week.out / "marks/Ann.jsonl").read_text()
    write(week.out, {"matches.yaml": "matches: {x: [2]}"})
    assert "Ann says ['1'] and matches.yaml says ['2']" in week.refuses(book)
    assert week.fill(book, "--match", "x=2") == book.format("", 7)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ["Łucja Próbna", "Paweł Żółty"]),
        ("cp1251", ["Иван Пробный", "Мария Учебная"]),
        ("shift_jis", ["山田 太郎", "佐藤 花子"]),
        ("gbk", ["张三丰", "李小明"]),
    ],
)
def test_a_roster_in_an_older_encoding(week, encoding, names):
    book = f"name,own\n{names[0]},{{}}\n{names[1]},{{}}\n"
    write(week.folder, {"book.csv": book.format("", "").encode(encoding)})
    files = under(f"{names[0]}/", work()) | under(f"{names[1]}/", work(9))
    results = week.grade(files, "--roster", week.book)
    assert sorted(result["identity"]["name"] for result in results.values()) == sorted(names)
    assert f"which gives '{names[0]}'" in run("export", week.out, "--gradebook", week.book).stdout
    assert (week.out / "book-filled.csv").read_bytes() == book.format(10, 9).encode(encoding)


def test_a_gradebook_past_the_limits_is_refused(week):
    week.grade(under("a/", work()))
    assert "over 400,000 lines" in week.refuses("id,own\n" + "a,\n" * 400_000)
    assert "over 4,000,000 cells" in week.refuses("id,own\n" + f"a{',' * 999}\n" * 4001)


def test_blackboard_in_another_language_with_comments_and_in_a_workbook(week):
    week.grade(
        under("Lab_user7_Versuch_2026-10-05-10-00-00_", work(9))
        | {"Lab_x_Versuch_2026-10-05-10-00-00_w.py": ""}
    )
    headings = ["Nachname", "Vorname", "Benutzername", "Lab [Gesamtpunkte: 10 Punktzahl] |48"]
    (row,) = csv.DictReader(
        io.StringIO(week.fill(",".join(headings) + "\nA,B,User7,\n", "--comments"))
    )
    assert row[headings[3]] == "9" and row["Feedback to Learner"].startswith("Score: 9/10")
    book = openpyxl.Workbook()
    book.active["A1"] = "Notes"
    sheet = book.create_sheet("Grades")
    for cells in (["Week 3"], [], ["Username", "own", "Twice"], ["user7", None, "=2*B4"]):
        sheet.append(cells)
    book.save(week.folder / "book.xlsx")
    run("export", week.out, "--gradebook", week.folder / "book.xlsx")
    filled = openpyxl.load_workbook(week.out / "book-filled.xlsx")["Grades"]
    assert [cell.value for cell in filled[4]] == ["user7", 9, "=2*B4"]


def test_days_follow_the_clock_and_extensions_take_any_name(week):
    files = {}
    for user, time in (
        ("a", "11-01-23-30"),
        ("b", "11-02-00-00"),
        ("user7", "11-03-10-00"),
        ("d", "11-03-10-00"),
    ):
        files |= under(f"Lab_{user}_attempt_2026-{time}-00_", work(10, user))
    write(week.folder, {"roster.csv": "username,email,section\nd,dee@example.edu,Tue\n"})
    late = f"{LATE}  extensions: {{User7: 2026-11-04 12:00, Dee@Example.edu: 2026-11-04 12:00}}"
    results = week.grade(files, "--roster", week.folder / "roster.csv", late=late)
    assert {id: r["score"] for id, r in results.items()} == {"a": 9, "b": 8, "d": 10, "user7": 10}
    assert '"d","Tue"' in run("export", week.out, "--format", "csv").stdout
    assert "own: d," in run("export", week.out, "--student", "DEE@example.edu").stdout


def test_an_override_survives_a_change_of_name(week):
    before = week.grade(under("oldname_11_901_", work(4)))["oldname_11"]
    run("override", week.out, "--student", "11", "--score", 8, "--author", "A", "--reason", "B")
    after = week.grade(under("newname_11_901_", work(4)))["newname_11"]
    assert (after["score"], after["flags"], after["number"]) == (8, ["override"], before["number"])
    assert [path.stem for path in (week.out / "feedback").glob("*.txt")] == ["newname_11"]
    own = course(week.folder, RULES, {"again.zip": zipped(under("third_11_902_", work(9)))})
    account = " ".join(
        run("grade", week.folder / "again.zip", "--out", week.out, *own).stderr.split()
    )
    assert "1 score moved" in account and "third_11 8 9 changed work" in account
    assert "the 8 set for the final score no longer counts; was newname_11" in account


def test_only_a_change_to_the_work_makes_a_clone_late(tmp_path):
    for name, later in (
        (
            "bot",
            {".github/x.yml": "", "tests/test_more.py": "import wall_follower", "README.md": ""},
        ),
        ("own", {"helper.py": "ONE = 2"}),
    ):
        clone = tmp_path / "class" / name
        first = solution() | {"helper.py": "ONE = 1"}
        first["wall_follower.py"] += "import helper\n"
        for files, day in ((first, "10-30"), (later, "11-01")):
            git = [
                "git",
                "-C",
                write(clone, files),
                "-c",
                "user.name=T",
                "-c",
                "user.email=t@example.edu",
            ]
            for words in (["init"], ["add", "."], ["commit", "-m", "Work"]):
                shell(git + words, env={"GIT_COMMITTER_DATE": f"2026-{day}T12:00:00-04:00"})
    results = grade(tmp_path / "class", tmp_path / "out", "--assignment", rubric(tmp_path, LATE))
    assert [result["score"] for result in results.values()] == [100, 90]


def test_several_downloads_and_a_forced_format(week):
    write(week.folder, {"other": under("Two_12_902_", work(9)) | {"a.txt": "", "b.txt": ""}})
    own = course(week.folder, RULES, {"first.zip": zipped(under("one_11_901_", work()))})
    words = "grade", week.folder / "first.zip", week.folder / "other", *own, "--out", week.out
    run(*words, "--from", "canvas")
    assert [stored(week.out)[id]["score"] for id in ("one_11", "Two_12")] == [10, 9]
    assert "named as by moodle" in refusal(*words, "--from", "moodle")


# Each vendor's rule for whose a returned file is, written out from its own source or reports.
def canvas_owner(path):
    parts = [part for part in path.rpartition("/")[2].split("_") if part != "LATE"]
    assert not parts[-1].startswith("link") and not path.startswith("._")
    return tuple(parts[1:3] if parts[0] == "anon" else [p for p in parts if p.isdecimal()][:2])


def moodle_owner(path):
    _, participant, plugin, kind = path.partition("/")[0].rstrip("_").split("_")
    assert (plugin, kind) == ("assignsubmission", "file") and path[0] not in ".~"
    return participant


def brightspace_owner(path):
    return re.fullmatch(r"(\d+)-90 - [^/]+/[^/]+", path)[1]


def test_feedback_goes_back_under_canvas_names_with_nothing_hidden(week):
    files = under("team_1_4111_901_", work(9)) | under("LATE_anon_a1B2c_902_", work(7))
    week.grade(files | {"typed_13_text.html": "", "stray.txt": ""})
    returned = {canvas_owner(path): text for path, text in week.returned("canvas").items()}
    assert {owner: re.search(r"(\d+)/10", text)[1] for owner, text in returned.items()} == {
        ("4111", "901"): "9",
        ("a1B2c", "902"): "7",
    }
    assert re.search("No upload.*typed_13", week.said) and "stray.txt" in week.said
    assert "Nobody's feedback" in refusal("export", week.out, "--feedback", "moodle")


GIVEN = (
    "Ana",
    "Ána",
    "\u0130pek",
    "Jo-Ann",
    "Joann",
    "Li",
    "\u0930\u093e\u092e",
    "\u0930\u092e\u093e",
)
FAMILY = ("Li", "Ana", "O\u2019Test", "de la Sample", "Søker")


def made_up_class(random):
    """Return people, some with one name, and the teams (mostly of one) that hand in."""
    people = [
        {"given": random.choice(GIVEN), "family": random.choice(FAMILY), "id": str(100 + n)}
        | {"sid": f"00{(n + 3) % 16 + 100}", "login": f"user{n}", "group": ""}
        for n in range(16)
    ]
    teams = [[one] for one in people[4:14]] + [people[:2], people[2:4]]
    for name, team in (("Team 1-1", teams[-2]), ("Team 11", teams[-1])):
        for one in team:
            one["group"] = name
    return people, teams


def download_of(system, team, code, random):
    one = team[0]
    family = "Renamed" if random.random() < 0.2 else one["family"]
    name = one["group"] or f"{one['given']} {family}"
    if system == "canvas":
        squashed = re.sub("[ \u2019-]", "", one["group"] or family + one["given"]).lower()
        return under(f"{squashed}_{one['id']}_9{one['id']}_", code)
    if system == "moodle":  # a group's id may be anyone's participant id
        return under(
            f"{name}_{int(one['id']) + (5 if one['group'] else 0)}_assignsubmission_file/", code
        )
    if system == "blackboard":
        return under(f"Lab 1_{one['login']}_attempt_2026-10-05-10-00-00_", code)
    return under(f"{one['id']}-90 - {name} - Oct 5, 2026 914 PM/", code)


def gradebook_of(system, people):
    headings, row = {
        "moodle": (
            "Identifier,Full name,Group,Grade",
            "Participant {id},{given} {family},{group},",
        ),
        "blackboard": ("Last Name,First Name,Username,own |1", "{family},{given},{login},"),
        "brightspace": (
            "OrgDefinedId,Last Name,First Name,Group,own Points Grade",
            "#{sid},{family},{given},{group},",
        ),
    }.get(
        system,
        (
            CANVAS.strip().replace("Section", "Section,Group"),
            '"{family}, {given}",{id},{sid},{login},A,{group},',
        ),
    )
    return "\n".join([headings, *(row.format(**one) for one in people)]) + "\n"


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 13))]
)
@pytest.mark.parametrize("system", ["canvas", "moodle", "blackboard", "brightspace", "gradescope"])
def test_nothing_goes_to_anyone_but_its_owner(week, system, seed):
    random = Random(f"{system}{seed}")
    people, teams = made_up_class(random)
    # Each submission's final score is its own, so any mix-up shows.
    codes = [work(10, number) for number in range(len(teams))]
    files = {}
    for team, code in zip(teams, codes, strict=True):
        files |= download_of(system, team, code, random)
    if system == "gradescope":
        named = [
            [(f"{p['given']} {p['family']}", p["sid"], f"{p['login']}@example.edu") for p in t]
            for t in teams
        ]
        files = gradescope(*zip(named, codes, strict=True))
    numbers = {}
    for id, result in week.grade(files).items():
        (source,) = (week.out / "sources").glob(f"{result['hash'][:20]}.json")
        numbers[id] = int(re.search(r"return x, '(\d+)'", source.read_text())[1])
    changes = [
        {"student": id, "score": n / 4, "author": "A", "reason": f"for-{n}-"}
        for id, n in numbers.items()
    ]
    write(week.out, {"overrides.yaml": yaml.safe_dump({"overrides": changes})})
    # Some have dropped the course. Brightspace gives only names, so there a leaver's must be rare.
    enrolled = [one for one in people if system == "brightspace" or random.random() < 0.85]
    write(week.folder, {"book.csv": gradebook_of(system, enrolled)})
    words = "export", week.out, "--gradebook", week.book, "--confirm-names"
    asked = re.findall(r"(?m)^  (.+?) (?:could be|is one of)", run(*words, status=None).stderr)
    run(*words, *(f"--match={id}=" for id in asked))
    rows = list(csv.reader((week.out / "book-filled.csv").read_text("utf-8").splitlines()))[1:]
    key = {"moodle": "Participant {id}", "brightspace": "#{sid}"}.get(system, "{login}")
    filled = [(one, row[-1]) for one in enrolled for row in rows if key.format(**one) in row]
    assert len(filled) == len(rows)
    assert len(filled) >= 4
    assert all(one in teams[round(4 * float(score))] for one, score in filled)
    owner_of = {"canvas": lambda path: canvas_owner(path)[0], "brightspace": brightspace_owner}
    if rule := (owner_of | {"moodle": moodle_owner}).get(system):
        returned = week.returned(system)
        assert len(returned) >= 6
        for path, text in returned.items():
            (number,) = set(re.findall(r"for-(\d+)-", text))
            one = teams[int(number)][0]
            assert int(rule(path)) == int(one["id"]) + (
                5 if system == "moodle" and one["group"] else 0
            )


def test_a_mistyped_id_is_asked_about_and_logins_tell_namesakes_apart(week):
    people = ("Ty Po", "008", "typo@example.edu"), ("Wei Li", "", "li7@example.edu")
    people += (("Third One", "", "third@example.edu"),)
    week.grade(gradescope(*(([one], work(9, one[0])) for one in people)))
    book = f'{CANVAS}"Other, Oz",1,008,oz,A,\n"Po, Ty",2,009,typo,A,{{}}\n'
    book += '"Li, Wei",3,010,li2,A,\n"One, Third",4,011,third,A,{}\n'
    assert "could be Other, Oz (1) or Po, Ty (2)" in week.refuses(book)
    filled = week.fill(book, "--match", "typo@example.edu=typo")
    assert scores_in(filled, key=1) == {"2": "9", "4": "9"}


@pytest.mark.slow
def test_moodles_own_extension_its_default_group_and_a_score_set_while_absent(week):
    files = under("Student 1_51_assignsubmission_file/", work())
    files |= under("Default group_assignsubmission_file/", work(9))
    until, time = "Friday, 6 November 2026, 11:59 PM", '"Wednesday, 4 November 2026, 9:00 AM"'
    book = "Identifier,Full name,Status,Group,Grade,Last modified (submission)\n"
    book += (
        f'Participant 51,Student 1,"Submitted - Extension granted until: {until}",,{{}},{time}\n'
    )
    book += "Participant 52,Student 2,No submission,Default group,,-\n"
    book += f"Participant 53,Student 3,Submitted,,{{}},{time}\n"
    roster = "--roster", write(week.folder, {"roster.csv": book.replace("{}", "")}) / "roster.csv"
    week.grade(files, *roster, late=LATE)
    why = "--author", "A", "--reason", "Nothing came."
    run("override", week.out, "--student", "Participant 53", "--score", 0, *why)
    assert scores_in(week.fill(book), 3) == {"Participant 51": "10", "Participant 53": "0"}
    week.grade(files | under("Student 3_53_assignsubmission_file/", work(7)), *roster, late=LATE)
    assert scores_in(week.fill(book), 3) == {"Participant 51": "10"}
    assert "Work has come since" in week.said
    run("override", week.out, "--student", "Participant 53", "--remove", "--author", "A")
    assert scores_in(week.fill(book), 3)["Participant 53"] == "4.2"


@pytest.mark.parametrize(
    "name",
    ["one_11_9{}_", "Lab_one_attempt_2026-10-05-{}-00-00_", "61-90 - One - Oct 5, 2026 {}14/"],
)
@pytest.mark.slow
def test_an_older_download_does_not_replace_a_later_attempt(week, name):
    first, later = under(name.format(20), work(4)), under(name.format(22), work(9))
    for files, options, score in ((later, (), 9), (first, (), 9), (first, ["--prune"], 4)):
        assert [result["score"] for result in week.grade(files, *options).values()] == [score]
    write(week.folder, {"later.zip": zipped(later)})
    both = week.folder / "later.zip", week.folder / "download.zip"
    done = run("grade", *both, "--assignment", week.folder / "assignment.yaml", "--out", week.out)
    assert [result["score"] for result in stored(week.out).values()] == [9]
    assert "Passed over for a later attempt" in done.stderr


@pytest.mark.slow
def test_those_who_are_left_out_are_listed_in_the_same_order_each_time(tmp_path):
    week, names = Week(tmp_path), [f"stray-{letter}" for letter in "abcdef"]
    week.grade({f"{name}/w.py": work(mark=name)["w.py"] for name in ("a", *names)})
    week.fill("Username,Score\na,{}\n", "--column=Score", *(f"--match={name}=" for name in names))
    for seed in "12":
        options = "--gradebook", week.book, "--column=Score"
        done = run("export", week.out, *options, env={"PYTHONHASHSEED": seed})
        assert re.findall("stray-.", done.stdout) == names
