"""Two markers on one student, in a real browser and by keyboard."""

import re
import shutil

import pytest
from playwright.sync_api import expect
from support import (
    SAMPLES,
    Reviewer,
    files_of,
    grade,
    in_visit,
    only_linux,
    refusal,
    rubric,
    run,
    scores_in,
    solution,
    stored,
    under,
    write,
    zipped,
)

pytestmark = [only_linux, pytest.mark.slow]
RUBRIC = """
    items:
      factory: null
      dig: null
      style:
        title: Style
        points: 10
        manual: true
        deductions:
          long: {points: 2, text: Split this method.}
          names: {points: 2, text: Choose better names.}
"""  # with wall_follower and tremaux, 70 points
WRONG = files_of(SAMPLES / "right-hand")
CLASS = {
    "a": solution(),
    "b": WRONG,
    "c": WRONG | {"wall_follower.py": "# Two\n# more\n" + WRONG["wall_follower.py"]},
    "slip": files_of(SAMPLES / "turns-back-too-often"),
}


class Team:
    def __init__(self, folder, open_page=None, stack=None):
        self.folder, self.out = folder, folder / "out"
        self._open_page, self._stack = open_page, stack

    def grade(self):
        own = rubric(self.folder, RUBRIC, repair=True)
        return grade(self.folder / "class", self.out, "--assignment", own)

    def marker(self, author, student=None, *options, queue="all"):
        reviewer = Reviewer(self.out, author, *options)
        self._stack.append(reviewer)
        number = f"&student={stored(self.out)[student]['number']}" if student else ""
        return self._open_page(f"{reviewer.address}?queue={queue}{number}")

    def exported(self):
        write(self.folder, {"book.csv": "id,Mazes\n" + "".join(f"{id},\n" for id in CLASS)})
        run("export", self.out, "--gradebook", self.folder / "book.csv")
        return scores_in((self.out / "book-filled.csv").read_text())

    def feedback(self, student):
        return (self.out / f"feedback/{student}.txt").read_text("utf-8")


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("team"), {"class": CLASS})
    Team(folder).grade()
    return folder


@pytest.fixture
def team(graded_once, tmp_path, open_page):
    reviewers = []
    yield Team(shutil.copytree(graded_once, tmp_path / "course"), open_page, reviewers)
    for reviewer in reviewers:
        reviewer.__exit__()


def press(page, keys, said=None):
    page.keyboard.type(keys)
    page.wait_for_function("() => !busy && !typedAhead.length")
    if said:
        expect(page.get_by_role("status")).to_contain_text(said)


def test_two_ticks_made_unseen_are_a_conflict_even_if_they_cost_the_same(team):
    first, second = team.marker("A", "a"), team.marker("B", "a")
    press(first, "1", "Saved.")
    press(second, "2", "in conflict")
    expect(second.get_by_text("A gives 8 and B gives 8, by other deductions")).to_be_visible()
    expect(second.get_by_text("A: 8. Deductions: long.")).to_be_visible()
    assert team.exported()["a"] == ""
    press(second, "y2", "Saved.")  # A's is kept, and then added to in sight
    assert team.exported()["a"] == "66"


def test_only_a_choice_ends_a_conflict(team):
    first, second = team.marker("A", "a"), team.marker("B", "a")
    press(first, "m")
    press(second, "1", "in conflict")
    press(second, "1", "would end the conflict without a choice")
    press(second, "2", "in conflict")
    expect(second.get_by_text("A gives 10 and B gives 6")).to_be_visible()
    assert team.exported()["a"] == ""
    press(second, "y")
    assert team.exported()["a"] == "70" and " off: " not in team.feedback("a")


def test_feedback_adds_up_and_a_tick_that_cannot_count_says_so(team):
    first, second = team.marker("A", "a"), team.marker("B", "a")
    press(first, "1s9\nNearly right.\n")
    assert "A set style to 9: Nearly right." in team.feedback("a")
    assert "Split this" not in team.feedback("a")
    press(first, "2", "Not saved. A tick cannot count")
    press(second, "2z", "Saved.")
    assert "Style, 2 off: Choose better names." in team.feedback("a")
    assert not re.search("Nearly right|Split this", team.feedback("a"))
    press(second, "1", "Saved.")
    assert team.exported()["a"] == "66"


def test_a_repair_accepted_for_old_work_does_not_hold_down_new_work(team):
    page = team.marker("A", "slip")
    press(page, "am")
    assert "one-edit-from-right" in team.grade()["slip"]["settled"]
    write(team.folder / "class/slip", files_of(SAMPLES / "random-walk"))
    team.grade()
    page.reload()
    expect(page.get_by_text("A: 22.5, for earlier work; the checks now give 0")).to_be_visible()
    assert "for your earlier work (the checks now give 0)" in team.feedback("slip")
    write(team.folder / "class/slip", solution())
    team.grade()
    page.reload()
    expect(page.locator(".total")).to_have_text("70/70")
    expect(page.get_by_text("to 22.5, for earlier work. The checks now give 30")).to_be_visible()
    assert "small edit" not in team.feedback("slip") and team.exported()["slip"] == "70"


def test_a_comment_to_everyone_goes_once_to_each_ones_own_line(team):
    numbers = {id: result["number"] for id, result in stored(team.out).items()}
    mistake = "mistake:wall_follower: the right hand on the wall"
    page = team.marker("A", "b", "--part", f"{numbers['b']}/4", queue=mistake)
    press(page, "e")
    expect(page.locator("#whom")).to_contain_text("1 of them are outside your part: b, c.")
    press(page, "Left, not right.\n", "Saved for all 2.")
    press(page, "eLeft, not right.\n", "2 had it already")
    team.exported()
    lines = {id: [c["line"] for c in stored(team.out)[id]["comments"]] for id in "abc"}
    assert lines == {"a": [], "b": [12], "c": [14]}


def test_names_are_hidden_in_every_form_and_in_the_view_alone(tmp_path, open_page):
    files = under("lucjaprobna/", files_of(SAMPLES / "turns-back-too-often"))
    signed = "import ProbnaHelpers, lprobna_hw  # with Wu\nprint('By Łucja Próbna, s7711')"
    files |= under("lucjaprobna/", {"wall_follower.py": in_visit(signed)["wall_follower.py"]})
    files |= {"lucjaprobna/ProbnaHelpers.py": "LUCJA = 1", "lucjaprobna/lprobna_hw.py": "X = 1"}
    short = solution() | {"li_wu.py": "WuLi = list('Li Wu'.split())  # wli"}
    download = {"probnalucja_11_901_w.zip": zipped(files), "wuli_12_902_w.zip": zipped(short)}
    roster = 'Student,ID,SIS Login ID,Section\n"Próbna, Łucja",11,s7711,A\n"Wu, Li",12,s7712,A\n'
    write(tmp_path, {"download.zip": zipped(download), "roster.csv": roster})
    out, own = tmp_path / "out", ("--assignment", rubric(tmp_path, RUBRIC, repair=True))
    grade(tmp_path / "download.zip", out, *own)
    assert "--roster" in refusal("review", out, "--hide-names", "--no-browser")
    results = grade(tmp_path / "download.zip", out, *own, "--roster", tmp_path / "roster.csv")
    with Reviewer(out, "A") as first:
        first.do("probnalucja_11", "comment", text="Well done, Lucja. Did Wu help?")
        first.do("probnalucja_11", "score", item="style", score="9", text="Tidy, Ms Probna.")
    with Reviewer(out, "B", "--hide-names") as second:
        for result in reversed(results.values()):
            page = open_page(f"{second.address}?student={result['number']}")
            shown = page.content().partition("<script>")[0]
            assert not re.findall(r"(?i)ucja|pr.{1,6}bna|s771|\bwu|\bwli|>li\b|li_", shown)
            assert "\u2592" in shown and "Direction" in shown
            assert ("split" in shown) == (result["id"] == "wuli_12")
        press(page, "a")
        press(page, "gSee \u2592\u2592\u2592\n")
        expect(page.get_by_role("alert")).to_contain_text("has a blot in it")
    text = (out / "feedback/probnalucja_11.txt").read_text("utf-8")
    assert "B set tremaux" in text and "Well done, Lucja." in text
    assert "\u2592" not in text and "u2592" not in (out / "marks/B.jsonl").read_text()


def test_the_item_of_a_score_stays_after_marking(team):
    press(team.marker("A", "b"), "ms7\nLong lines.\n")
    assert "A set style to 7" in team.feedback("b")


def test_previous_is_the_student_just_marked(team):
    page = team.marker("A", queue="unmarked")
    for keys, shown in (("mn", "b"), ("mn", "c"), ("b", "b"), ("b", "a"), ("n", "c")):
        press(page, keys)
        expect(page.locator("h1")).to_have_text(shown)
    press(page, "mnmn")
    expect(page.get_by_text("Nobody is left")).to_be_visible()
    press(page, "b")
    expect(page.locator("h1")).to_have_text("slip")


def test_holding_undo_takes_back_one_named_action_which_can_be_redone(team):
    page = team.marker("A", "a")
    press(page, "1n1n2")
    for _ in range(6):
        page.keyboard.down("u")
        page.wait_for_timeout(30)
    page.keyboard.up("u")
    press(page, "", "Undone: the deduction names on style, for c.")
    assert [bool(score) for score in team.exported().values()] == [True, True, False, False]
    press(page, "ur", "Redone: the deduction long on style, for b.")
    press(page, "r", "Redone: the deduction names on style, for c.")
    press(page, "r", "nothing of yours to redo")
    assert [bool(score) for score in team.exported().values()] == [True, True, True, False]


def test_a_save_tells_the_truth_when_feedback_cannot_be_written(team):
    page = team.marker("A", "a")
    shutil.rmtree(team.out / "feedback")
    write(team.out, {"feedback": "a file, where the folder was"})
    press(page, "1", "Saved. It counts, but the feedback is not up to date")
    expect(page.locator(".total")).to_have_text("68/70")
    (team.out / "feedback").unlink()
    assert team.exported()["a"] == "68" and "Split this method." in team.feedback("a")


def test_escape_asks_first_and_a_new_comment_comes_into_view(team):
    page = team.marker("A", "a")
    page.set_viewport_size({"width": 1200, "height": 400})
    press(page, "j" * 70 + "gHalf a thought")
    page.keyboard.press("Escape")
    expect(page.get_by_role("alert")).to_contain_text("Press Esc again")
    press(page, ", and the rest.\n", "Saved.")
    expect(page.get_by_text("A: Half a thought, and the rest.")).to_be_in_viewport(ratio=0.9)
    press(page, "gNever mind")
    for _ in range(2):
        page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
