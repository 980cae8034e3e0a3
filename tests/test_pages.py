"""The pages, in a real browser."""

import json
import re

import pytest
from playwright.sync_api import expect
from support import (
    ROOT,
    SAMPLES,
    check,
    files_of,
    find,
    grade,
    in_visit,
    only_linux,
    run,
    write,
)

pytestmark = only_linux
ATTACK = "</script><script>document.title='run'</script><img src=x>"


@pytest.fixture
def page(browser):
    """A phone with no network, on which any error fails the test."""
    page = browser.new_context(viewport={"width": 360, "height": 700}, offline=True).new_page()
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    yield page
    assert errors == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def show(page, work, folder, *arguments):
    run("check", work, "--html", folder / "page.html", *arguments, status=None)
    page.goto((folder / "page.html").as_uri())
    return page.locator("#status")


def test_a_value_that_is_cut_says_so_and_dots_are_explained_only_where_they_show(page, tmp_path):
    show(page, SAMPLES / "two-table-entries-swapped", tmp_path)
    expect(page.locator(".values").first).to_contain_text(re.compile(r"TURNS = [^<]*\.\.\.\n"))
    expect(page.get_by_text("A dot marks")).to_have_count(0)
    show(page, SAMPLES / "never-turns-back", tmp_path)
    expect(page.get_by_text("A dot marks").first).to_be_visible()


def test_the_replay_by_keyboard(page, tmp_path):
    status = show(page, SAMPLES / "never-turns-back", tmp_path)
    expect(status).to_contain_text("Step 6 of 10: went north to (0, 2). At step 6 you were in")
    expect(page.locator("#board .wrong")).to_have_count(1)
    page.keyboard.press("ArrowLeft")
    expect(status).to_have_text("Step 5 of 10: went west to (0, 1).")
    expect(page.locator("#board .marks")).to_have_text(["1"] * 5)
    page.get_by_role("slider").fill("0")
    page.keyboard.press("p")
    expect(status).to_contain_text(re.compile("Step [1-5] "))
    page.get_by_role("button", name="Pause").press("Enter")
    expect(page.locator("#play")).to_have_text("Play")
    page.get_by_role("button", name="First wrong move").press("Space")
    expect(status).to_contain_text("Step 6 ")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("W")
    expect(status).to_contain_text("Step 6 ")


@pytest.mark.slow
def test_each_walk_is_listed_once_with_its_first_wrong_move(page, tmp_path):
    status = show(page, SAMPLES / "marks-on-rooms", tmp_path)
    names = page.locator("option").all_inner_texts()
    assert len(names) == len({name.removesuffix(" (failed)") for name in names})
    result = check(SAMPLES / "marks-on-rooms")
    run = find(result, "tremaux.twice")["runs"][-1]
    assert f"At step {run['wrong']}" in run["flaw"] and "a third time" in run["failure"]
    page.get_by_role("combobox").select_option(label=f"tremaux: {run['case']} (failed)")
    page.keyboard.press("ArrowLeft")  # which steps, and does not pick another walk
    expect(status).to_contain_text(f"Step {run['wrong'] - 1} ")
    expect(page.locator("#key")).to_contain_text("walked once")


@pytest.mark.parametrize("sample", ["maze-pset/dig-makes-duplicates", "path-lab/never-marks"])
@pytest.mark.slow
def test_the_drawing_shows_what_came_and_what_was_expected(page, tmp_path, sample):
    show(page, ROOT / "submissions" / sample, tmp_path, "--assignment", sample.split("/")[0])
    assert page.locator("#board .wrong").count() and page.locator("#board .expected").count()
    assert "`" not in "".join(page.locator("p, td").all_inner_texts())
    expect(page.locator(".source .suspect").first).to_be_visible()


@pytest.mark.slow
def test_enchanted_rooms_sparkle_and_every_walk_opens(page, tmp_path):
    show(page, SAMPLES / "textbook", tmp_path)
    page.get_by_role("combobox").select_option(label="factory: make_example1")
    assert page.locator("#board .spark").get_attribute("d").count("M") == 9
    for index in range(page.locator("option").count()):
        page.get_by_role("combobox").select_option(index=index)
    assert index > 30
    assert page.locator("#board .spark").get_attribute("d") == ""


@pytest.mark.slow
def test_a_tile_maze(page, tmp_path):
    work = ROOT / "submissions/path-lab/blind-alleys-left-in"
    expect(show(page, work, tmp_path, "--assignment", "path-lab")).to_contain_text("blind alley")
    assert page.locator("#board .rock").get_attribute("d")


def test_a_students_text_is_shown_and_not_run(page, tmp_path):
    work = write(tmp_path / "a", in_visit(f"print({ATTACK!r}); raise Exception({ATTACK!r})"))
    expect(show(page, work, tmp_path)).to_contain_text(ATTACK)
    expect(page.locator("#printed")).to_have_text(ATTACK)
    expect(page.locator(".source .suspect")).to_contain_text(ATTACK)
    expect(page).to_have_title("Mazes: a")


@pytest.mark.slow
def test_the_class_page_with_2000_students(page, tmp_path):
    students = {"copy": "right-hand", "right-hand": "right-hand", "textbook": "textbook"}
    students = {name: files_of(SAMPLES / sample) for name, sample in students.items()}
    starter = files_of(ROOT / "reference/maze-pset/starter")
    out = tmp_path / "out"
    grade(write(tmp_path / "class", students | {"idle": starter, "idler": starter}), out)
    document = json.loads((out / "results.json").read_text())
    many = [r | {"id": f"Élève {n}"} for n in range(399) for r in document["submissions"]]
    document["submissions"] += [
        r | {"id": f"{r['id']}-{n}", "flags": []} for n, r in enumerate(many)
    ]
    for number, result in enumerate(document["submissions"], 1):
        result["number"] = number
    write(tmp_path / "large", {"results.json": json.dumps(document)})
    run("export", tmp_path / "large", "--format", "html", "--out", out / "class.html")
    page.goto((out / "class.html").as_uri())
    expect(page.get_by_text("800 wall_follower: the right hand on the wall")).to_be_visible()
    expect(page.get_by_text("2 The code is identical")).to_be_visible()
    rows = page.locator("#students tbody tr")
    expect(rows).to_have_count(2000)
    for first in ("0", "100"):
        page.get_by_role("button", name="Total").click()
        expect(rows.first.locator("td").nth(7)).to_have_text(first)
    page.get_by_label("Search").fill("eleve 398-")
    expect(rows).to_have_count(5)
    page.get_by_label("Search").fill("textbook")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    rows.get_by_role("link").click()
    expect(page.locator(".total")).to_have_text("100/100")


@pytest.mark.slow
def test_the_class_page_counts_each_cause_and_keeps_its_state(browser, tmp_path):
    twice = files_of(SAMPLES / "dig-flips-y")
    twice["enchanted_maze.py"] = twice["enchanted_maze.py"].replace(
        "room = EnchantedRoom(x, y)", "room = Room(x, y)"
    )
    students = {"twice": twice, "over": files_of(SAMPLES / "ties-left-first")}
    names = {"a": "Se\u00e1n O\u2019Test", "b": "\u0141ucja S\u00f8ker", "c": "Long" * 40}
    students |= {id: {"notes.txt": ""} for id in (*names, *(f"z{n}" for n in range(40)))}
    roster = "id,name,section\n" + "".join(f"{id},{names.get(id, id)},A\n" for id in students)
    write(tmp_path, {"roster.csv": roster})
    out = tmp_path / "out"
    grade(write(tmp_path / "class", students), out, "--roster", tmp_path / "roster.csv")
    page = browser.new_page(viewport={"width": 1280, "height": 600})
    page.goto((out / "feedback/twice.html").as_uri())
    causes = page.locator(".card.bad").count()
    page.goto((out / "class.html").as_uri())
    assert page.locator("#mistakes a", has_text="twice").count() == causes > 1
    expect(page.locator("#looks li", has_text="over")).to_contain_text("257 of 250 steps. 30 of")
    rows = page.locator("#students tbody tr")
    for typed, id in (("sean o'test", "a"), ("OTest", "a"), ("Soker, Lucja", "b")):
        page.get_by_label("Search").fill(typed)
        expect(rows.get_by_role("link")).to_have_text([id])
    page.get_by_label("Search").fill("e")
    page.get_by_role("button", name="Total").dblclick()
    shown = rows.all_inner_texts()
    rows.get_by_role("link").first.click()
    page.go_back()
    assert rows.all_inner_texts() == shown and "twice" in shown[0]
    page.get_by_label("Search").fill("")
    rows.last.scroll_into_view_if_needed()
    expect(page.get_by_role("button", name="Total")).to_be_in_viewport(ratio=1)
