"""The review page, in a real browser and by keyboard."""

import csv

import pytest
from playwright.sync_api import expect
from support import (
    SAMPLES,
    STYLE,
    Reviewer,
    files_of,
    grade,
    only_linux,
    rubric,
    run,
    solution,
    stored,
    write,
)

pytestmark = only_linux
ATTACK = "</script><img src=x onerror=document.title=1>"


@pytest.mark.slow
def test_two_mark_a_class_of_40_and_one_is_killed(open_page, tmp_path):
    ids = [f"s{n:02}" for n in range(40)]
    book = "id,Mazes\n" + "".join(f"{id},\n" for id in ids)
    write(tmp_path, {"class": dict.fromkeys(ids, solution()), "book.csv": book})
    out, options = tmp_path / "out", ("--assignment", rubric(tmp_path, STYLE))
    grade(tmp_path / "class", out, *options)
    with Reviewer(out, "Ann", "--part", "1/2") as ann, Reviewer(out, "Bo", "--part", "2/2") as bo:
        first, second = open_page(ann.address), open_page(bo.address)
        for _ in range(10):  # far faster than the server answers
            first.keyboard.type("1gWell done.\nn1gWell done.\nn")
            second.keyboard.type("jjjc")
            second.keyboard.type("Why this?\n2n")
        expect(first.get_by_text("Nobody is left")).to_be_visible()
        expect(second.locator("#queue option:checked")).to_have_text("Not yet marked (10)")
        second.wait_for_function("() => !busy")
        bo.process.kill()
        second.keyboard.type("gNot lost.\n")
        expect(second.get_by_role("alert")).to_contain_text("Not saved.")
        expect(second.get_by_label("Comment", exact=True)).to_have_value("Not lost.")
    with Reviewer(out, "Bo", "--part", "2/2") as bo:
        second = open_page(bo.address)
        second.keyboard.type("mn" * 10)
        expect(second.get_by_text("Nobody is left")).to_be_visible()
    grade(tmp_path / "class", out, *options, seed="another")
    run("export", out, "--gradebook", tmp_path / "book.csv")
    filled = dict(csv.reader((out / "book-filled.csv").read_text().splitlines()[1:]))
    assert sorted(filled.values()) == ["63"] * 20 + ["63.5"] * 10 + ["65"] * 10
    for id, score in filled.items():
        text = (out / f"feedback/{id}.txt").read_text("utf-8")
        assert ("Ann: Well done." in text) == (score == "63")
        assert ("At enchanted_maze.py:3:" in text) == ("Bo: Why this?" in text) == (score == "63.5")


@pytest.mark.slow
def test_repairs_flags_scores_queues_and_undoing(open_page, tmp_path):
    wrong = files_of(SAMPLES / "right-hand")
    students = {"slip": files_of(SAMPLES / "turns-back-too-often"), "left": wrong, "right": wrong}
    students["slip"]["note.py"] = f"# By Zebedee Slip {ATTACK}"
    roster = "id,name,section\nslip,Zebedee Slip,A\nleft,L,B\nright,R,B\n"
    write(tmp_path, {"class": students, "roster.csv": roster})
    out = tmp_path / "out"
    grade(tmp_path / "class", out, "--roster", tmp_path / "roster.csv", "--assignment", "maze-pset")
    with Reviewer(out, "Ann") as ann:
        page = open_page(f"{ann.address}?student={stored(out)['slip']['number']}")
        total = page.locator(".total")
        expect(page.locator(".suspect.here")).to_contain_text("marks[self.back] > 0")
        expect(page.locator(".repair .added")).to_contain_text("== 1")
        expect(page.locator(".given", has_text="class ImprovedSolver")).to_have_count(1)
        expect(page.get_by_text(ATTACK)).to_be_visible()
        walks = page.locator("#walks option").all_inner_texts()
        assert any("hidden" in name for name in walks) and len(walks) == len(set(walks))
        for keys, shown in (("a", 92.5), ("u", 70), ("s28,5\nClose.\n", 98.5)):
            page.keyboard.type(keys)
            expect(total).to_have_text(f"{shown}/100")
        expect(page.get_by_text("Settled by Ann")).to_be_visible()  # by the score that answers it
        page.locator(".suspect").click()
        page.keyboard.type(f"{ATTACK}\n")
        expect(page.locator(".remark")).to_contain_text(ATTACK)
        page.keyboard.type("x")
        expect(page.locator(".remark")).to_have_count(0)
        page.keyboard.type("u")
        expect(page.locator(".remark")).to_have_count(1)
        expect(page.locator("#queue")).to_contain_text("Section: B (2)")
        page.get_by_label("Queue").select_option(
            "mistake:wall_follower: the right hand on the wall"
        )
        expect(page.locator("h1")).to_have_text("left")
        page.keyboard.type("f")
        expect(page.get_by_text("Settled by Ann")).to_be_visible()
        page.keyboard.type("escr")
        for key in ("ArrowDown", "Enter"):  # the earlier comment is offered
            page.keyboard.press(key)
        expect(page.get_by_role("status")).to_have_text("Saved for all 2.")
        page.get_by_role("link", name="Similar work").click()
        page.get_by_role("link", name="left and right").click()
        page.locator(".shared").first.click()
        expect(page.locator(":target")).to_be_in_viewport()
    results = stored(out)
    assert [[c["text"] for c in r["comments"]] for r in results.values()] == [[ATTACK]] * 3
    page.goto((out / "feedback/slip.html").as_uri())
    expect(page.locator("#marks .remark")).to_contain_text(ATTACK)
    assert "one small edit would mend" not in (out / "class.html").read_text()
    with Reviewer(out, "Ann", "--hide-names") as ann:
        shown = ann.request(f"?student={results['slip']['number']}")[1]
        assert "Zebedee" not in shown and f"Student {results['slip']['number']}" in shown
        assert "identical to that of" not in ann.request(f"?student={results['left']['number']}")[1]
        assert "left and right" not in ann.request("similar")[1]
