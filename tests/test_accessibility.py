"""The pages with a screen reader, a keyboard, a phone and a printer, in a real browser."""

import re

import pytest
from playwright.sync_api import expect
from support import (
    ROOT,
    SAMPLES,
    Reviewer,
    files_of,
    grade,
    only_linux,
    rubric,
    run,
    shell,
    stored,
    tool,
    write,
)

pytestmark = [only_linux, pytest.mark.slow]
PHONE, DESK = {"width": 360, "height": 700}, {"width": 1280, "height": 700}
BY_HAND = """
    late: {deadline: 2026-10-01 23:59, timezone: UTC, per_day: 10%}
    items:
      style: &manual {points: 5, manual: true, deductions: {long: {points: 2, text: Too long.}}}
      report: *manual
"""
# Every colour of text on every colour that can lie behind it, which no one page has
WEAKEST_CONTRAST = """() => {
  const pen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
  const light = (...layers) => {
    for (const layer of layers) { pen.fillStyle = layer; pen.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((part) => part / 255)
      .map((part) => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const keys = [...document.querySelectorAll(".key")].map((key) => getComputedStyle(key));
  const behind = [...["paper", "panel", "doubt"].map(colour), ...keys.map((k) => k.backgroundColor)]
    .map((one) => light(colour("paper"), one));
  const texts = ["ink", "quiet", "accent", "good", "bad", "spark"].map((one) => light(colour(one)));
  return Math.min(...texts.flatMap((a) => behind.map((b) => Math.max(a / b, b / a))));
}"""


@pytest.fixture(scope="module")
def axe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("axe")
    shell([tool("npm"), "install", "--prefix", folder, "--no-audit", "axe-core@4.14"])
    return (folder / "node_modules/axe-core/axe.min.js").read_text("utf-8")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A term with a maze class, whose work has several mistakes and a copy, and two other pages."""
    home = tmp_path_factory.mktemp("term")
    work = files_of(SAMPLES / "right-hand")
    work["enchanted_maze.py"] = files_of(SAMPLES / "dig-flips-y")["enchanted_maze.py"]
    work["improved_solver.py"] = files_of(SAMPLES / "never-turns-back")["improved_solver.py"]
    chatty = 'print("I am in", room.x, room.y, "x" * 90)\n        marks = {d:'
    work["improved_solver.py"] = work["improved_solver.py"].replace("marks = {d:", chatty)
    others = {name: files_of(SAMPLES / name) for name in ("textbook", "marks-at-junctions")}
    term = "roster: roster.csv\nlate_days: {total: 1}\nassignments: [out]"
    roster = "id\nwrong\ncopy\ntextbook\nmarks-at-junctions\nabsent\n"
    write(home, {"class": others | {"wrong": work, "copy": work}})
    write(home, {"roster.csv": roster, "course.yaml": term})
    grade(home / "class", home / "out", "--assignment", rubric(home, BY_HAND, repair=True))
    run("similar", home / "out")
    run("term", home / "course.yaml", "--out", home)
    tiles = ROOT / "submissions/path-lab/blind-alleys-left-in", "--assignment", "path-lab"
    run("check", *tiles, "--html", home / "tiles.html", status=1)
    run("new", home / "greet", "--kind", "program")
    write(home, {"rude/greet.py": "print('Go away,', input('Name? '))"})
    program = home / "rude", "--assignment", home / "greet/assignment.yaml"
    run("check", *program, "--html", home / "program.html", status=1)
    return home


def opened(browser, home, name, **options):
    page = browser.new_page(**options)
    page.goto((home / name).as_uri())
    return page


def faults_of(page, axe):
    """Return what axe-core finds, and each name that two buttons have."""
    page.evaluate("for (const one of document.querySelectorAll('details')) one.open = true")
    page.evaluate(axe)
    found = page.evaluate("axe.run()")["violations"]
    names = re.findall(r'- .?(?:button|checkbox) "(.*)"', page.locator("body").aria_snapshot())
    twice = [name for name in names if names.count(name) > 1]
    return [(one["id"], node["html"]) for one in found for node in one["nodes"]] + twice


@pytest.mark.parametrize(("scheme", "screen"), [("light", DESK), ("dark", PHONE)])
def test_axe_finds_nothing_on_any_kind_of_page(browser, axe, home, scheme, screen):
    files = [f"out/{name}.html" for name in ("class", "feedback/wrong", "feedback/textbook")]
    files += ["out/similar/index.html", "term.html", "tiles.html", "program.html"]
    for name in (*files, "out/similar/pair-1.html"):
        page = opened(browser, home, name, color_scheme=scheme, viewport=screen)
        assert faults_of(page, axe) == [], name
        assert page.evaluate("document.documentElement.scrollWidth") <= screen["width"], name
    assert page.evaluate(WEAKEST_CONTRAST) >= 4.5
    with Reviewer(home / "out", "Ann") as ann:
        for text in ("One.", "Two."):
            ann.do("wrong", "comment", text=text)
        page.goto(f"{ann.address}?student={stored(home / 'out')['wrong']['number']}")
        assert page.locator(".given").count() and page.locator(".remark").count() > 1
        assert faults_of(page, axe) == []
        page.keyboard.press("g")
        expect(page.get_by_role("option", name="One.")).to_be_visible()
        assert faults_of(page, axe) == []


def test_the_failing_step_is_in_words(browser, home):
    page = opened(browser, home, "out/feedback/wrong.html")
    heard = page.locator("body").aria_snapshot()
    # In `lasso`, N N E S W, the sixth step leaves the room where the loop has closed.
    assert (
        "At step 6 you were at (0, 1), which is open to the north, east and south. Your last "
        "step had been west. You chose north. The rule wanted east." in heard
    )
    assert (
        "The mistake is at (0, -1), which is open to the south. The right place is (0, 1)" in heard
    )
    assert not re.search(r"\d \d \d .*S", heard)
    page.get_by_role("button", name="Show me lasso").click()
    expect(page.locator("#board")).to_have_accessible_name(
        "A maze of 5 rooms, with its start at (0, 0) and no exit."
    )
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#told")).to_contain_text("Open here: north, east, south.")


def test_paper_has_every_maze_and_what_was_printed(browser, home):
    page = opened(browser, home, "out/feedback/wrong.html", color_scheme="dark")
    mistakes = page.get_by_role("button", name="Show me").count()
    page.emulate_media(media="print")
    drawings = page.locator(".card.bad .on-paper > svg:visible")
    assert len({one.inner_html() for one in drawings.all()}) == mistakes == 3
    assert all(one.locator(".wrong").count() for one in drawings.all())
    expect(page.locator(".card.bad pre:visible", has_text="I am in 0 1")).to_have_count(1)
    expect(page.locator("body")).to_have_css("color", "rgb(28, 35, 48)")
    page.pdf()
    expect(page.locator("details pre", has_text="I am in 0 0")).to_be_visible()


def test_on_a_phone_code_scrolls_and_keys_leave_the_page_where_it_is(browser, home):
    page = opened(browser, home, "out/feedback/wrong.html", viewport=PHONE)
    heights = {one.bounding_box()["height"] for one in page.locator(".source .line").all()}
    assert max(heights) < 1.5 * min(heights)
    status = page.locator("#status").inner_text()
    for key in ("ArrowRight", "ArrowLeft", "p", "w"):
        page.keyboard.press(key)
    assert page.evaluate("scrollY") == 0 and page.locator("#play").inner_text() == "Play"
    page.locator(".source").first.focus()
    page.keyboard.press("ArrowRight")
    page.wait_for_function("() => document.activeElement.scrollLeft > 0")
    assert page.locator("#status").inner_text() == status

    page = opened(browser, home, "out/similar/pair-1.html", viewport=PHONE)
    first, second = (one.bounding_box() for one in page.locator(".sides > section").all())
    assert first["x"] == second["x"] and second["y"] >= first["y"] + first["height"]


def test_going_back_finds_the_groups_as_they_were_left(browser, home):
    page = opened(browser, home, "out/class.html")
    group = page.locator("#mistakes details").nth(1)
    group.locator("summary").click()
    group.get_by_role("link", name="wrong").click()
    expect(page.locator(".total")).to_be_visible()
    page.go_back()
    expect(group).to_have_attribute("open", "")
    expect(page.locator("details[open]")).to_have_count(1)
