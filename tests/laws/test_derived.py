"""Every report is a pure function of the facts and the rubric. No report is read back."""

import random
import shutil
import sys

import pytest
from support import Reviewer, command, run, seeds, shell, stored, write

STEPS = 14
CHECKS = {"os": 1, "re": 2, "sys": 3}  # each forbids that import, for so many sixths of the item
FACTS = ("facts", "sources", "marks", "overrides.yaml", "matches.yaml")
# The real command, killed just before its Nth replacing of a file.
KILLED = """
import os, sys
from grader.commands.main import main
left, replace = int(sys.argv[1]), os.replace
def last_breath(*paths):
    global left
    if (left := left - 1) < 0:
        os._exit(137)
    replace(*paths)
os.replace = last_breath
sys.exit(main(sys.argv[2:]))
"""


class Term:
    """A class whose work, rubric and marks keep changing. No student's code is run."""

    def __init__(self, folder, dice):
        self.folder, self.out, self.dice = folder, folder / "out", dice
        self.work = {id: self.some_work() for id in "abcd"}
        self.points, self.deduction, self.typed = 6, 2, []
        self.graded = {}  # the work of each student who should be in the results

    def some_work(self):
        return sorted(self.dice.sample(sorted(CHECKS), self.dice.randint(0, 3)))

    def words(self, ids, *options):
        files = {
            f"{id}/w.py": "".join(f"import {name}\n" for name in self.work[id])
            + f"def {id}(x): return x"
            for id in ids
        }
        checks = ", ".join(
            f"{name}: {{kind: rules, forbid_imports: [{name}], points: {self.points * part // 6}}}"
            for name, part in CHECKS.items()
        )
        rubric = f"""
id: own
points: {self.points + 10}
late: {{deadline: 2026-10-05 23:59, timezone: UTC, per_day: 10%, times: {{a: 2026-10-06 09:00}}}}
items:
  work: {{points: {self.points}, checks: {{{checks}}}}}
  style: {{points: 10, manual: true, deductions: {{x: {{points: {self.deduction}, text: X}}, y: {{points: 2, text: Y}}}}}}
"""
        shutil.rmtree(self.folder / "class", ignore_errors=True)
        write(self.folder, {"class": files, "own.yaml": rubric})
        own = "--assignment", self.folder / "own.yaml", "--from", "folders"
        return "grade", self.folder / "class", "--out", self.out, *own, *options

    def grade(self, ids=None, *options):
        ids = ids or self.dice.sample("abcd", self.dice.randint(1, 4))
        run(*self.words(ids, *options))
        self.graded = {} if options else self.graded
        self.graded |= {id: self.work[id] for id in ids}

    def prune(self):
        self.grade(None, "--prune")

    def resubmit(self):
        self.work[id := self.dice.choice("abcd")] = self.some_work()
        self.grade([id])

    def regrade(self):
        self.points, self.deduction = self.dice.choice([6, 12, 18]), self.dice.randint(1, 4)
        self.grade()

    def preview(self):
        before, points, self.points = reports(self.out), self.points, 24
        run(*self.words("ab", "--preview"))
        self.points = points
        assert reports(self.out) == before

    def mark(self):
        with Reviewer(self.out, self.dice.choice(["Ann", "Bo"])) as marker:
            for _ in range(3):
                action, details = self.dice.choice(
                    [
                        ("tick", {"item": "style", "deduction": self.dice.choice("xy")}),
                        ("tick", {"item": "style", "deduction": "x", "seen": ""}),
                        ("score", {"item": "work", "score": "5", "text": "Fair."}),
                        ("comment", {"file": 0, "line": 1, "text": "Why?"}),
                        ("undo", {}),
                    ]
                )
                marker.do(self.dice.choice(sorted(self.graded)), action, None, **details)

    def override_words(self):
        what = self.dice.choice([(), ("--item", "work"), ("--item", "style", "--settle")])
        who = "--student", self.dice.choice(sorted(self.graded)), "--author", "Cy"
        return (
            "override",
            self.out,
            *who,
            *what,
            "--score",
            self.dice.randint(0, 6),
            "--reason",
            "R",
        )

    def override(self):
        run(*self.override_words())

    def type_an_override(self):
        id, score = self.dice.choice(sorted(self.graded)), self.dice.randint(0, 6)
        self.typed.append(f"- {{student: {id}, item: work, score: {score}, author: Di, reason: T}}")
        write(self.out, {"overrides.yaml": "\n".join(["overrides:", *self.typed])})

    def interrupt(self):
        """It does all of its work or none, and either way the class is the same as before."""
        self.work |= self.graded
        self.points = self.dice.choice([6, 12, 18])
        words = self.dice.choice([self.words(sorted(self.graded)), self.override_words()])
        arguments = command(*words)[3:]
        shell([sys.executable, "-c", KILLED, self.dice.randrange(8), *arguments], status=None)


def reports(out):
    files = (path for path in out.rglob("*") if path.is_file())
    names = {path.relative_to(out): path for path in files}
    return {
        name: path.read_bytes()
        for name, path in names.items()
        if name.parts[0] not in (*FACTS, ".store", ".gitignore")
    }


@pytest.mark.parametrize("seed", seeds(3))
def test_reports_follow_from_the_facts_whatever_came_before(tmp_path, seed):
    dice = random.Random(seed)
    term, bare = Term(tmp_path, dice), tmp_path / "bare"
    term.grade("abc")
    steps = [term.grade, term.prune, term.resubmit, term.regrade, term.preview, term.mark]
    steps += [term.override, term.type_an_override, term.interrupt]
    steps += dice.choices(steps, k=STEPS - len(steps))
    for step in dice.sample(steps, STEPS):
        step()
        run("export", term.out, "--format", "csv")  # which writes only what it finds out of date
        shutil.rmtree(bare, ignore_errors=True)
        shutil.copytree(term.out, bare, ignore=lambda at, names: [
            name for name in names if at == str(term.out) and name not in FACTS
        ])  # fmt: skip
        run("export", bare)
        assert reports(bare) == reports(term.out), step.__name__
        results = stored(bare)
        assert results.keys() == term.graded.keys()
        for id, result in results.items():
            work, style = result["items"]
            lost = sum(CHECKS[name] for name in term.graded[id])
            assert work["graded"] == work["max_score"] * (6 - lost) / 6
            if style["deductions"]:
                assert style["score"] == 10 - sum(one["points"] for one in style["deductions"])
