"""`kind: referee`: one file of the instructor's judges work in either language."""

import json
import shutil
import zipfile

import pytest
from support import ROOT, check, course, files_of, find, grade, refusal, run, said, stored, write

TEMPLATES = ROOT / "grader/commands/templates/new"
GUESSING = (TEMPLATES / "referee/referee.py.in").read_text()
RIGHT = (TEMPLATES / "python-referee/solution/guesser.py.in").read_text()
IN_JAVA = (TEMPLATES / "java-referee/solution/Guesser.java.in").read_text()
GUESS = "return (self.low + self.high) // 2"  # on line 6
CHECK = "it: {kind: referee, file: referee.py, role: it, points: 10%s}"
CLASS, FUNCTION = "roles: {it: {class: Guesser}}", "roles: {it: {function: work}}"
WRONG_FORM = "an answer of the wrong form"


def refereed(folder, referee=GUESSING, top=CLASS, options="", files=(), repair=False):
    return course(folder, CHECK % options, {"referee.py": referee, **dict(files)}, top, repair)


def judging(body, cases="[3]"):
    """Return a referee whose judge has this body, from line 4."""
    head = f"from grader.api import Failure\ndef cases(dice, hidden): return {cases}\n"
    return head + "def judge(case, student):\n" + "".join(f"    {x}\n" for x in body.split("\n"))


def graded(tmp_path, assignment, works, file="a.py", **options):
    folder = write(tmp_path / "class", {name: {file: code} for name, code in works.items()})
    return grade(folder, tmp_path / "out", *assignment, **options)


@pytest.mark.slow
def test_each_accident_is_the_students_failure_at_its_line(tmp_path):
    guesses = {
        "raise KeyError(1)": ("an exception", "raised KeyError"),
        "while True: pass": ("an endless loop", "did not finish"),
        "raise SystemExit": ("an exit from the program", "ends the program"),
        "pass": (WRONG_FORM, "guess returned None, but a number is needed."),
        "return '499'": (WRONG_FORM, 'guess returned "499", but a number is needed.'),
        "return [499]": (WRONG_FORM, "guess returned [499]"),
        "return self": (WRONG_FORM, "guess returned <Guesser>"),
        "return 499 if self.high == 999 else None": (WRONG_FORM, "guess returned None"),
    }
    works = {str(n): RIGHT.replace(GUESS, guess) for n, guess in enumerate(guesses)}
    works = {n: w.replace("self.guess()", "499") for n, w in works.items()}
    works |= {
        "right": RIGHT + "        return self\n",
        "no-method": RIGHT.replace("def told", "def hint"),
        "no-parameters": RIGHT.replace("self, low, high", "self"),
        "too-large": RIGHT.replace(GUESS, "return [0] * 10**6"),
        "by-heart": RIGHT.replace(GUESS, "return {0: 500, 501: 999}[self.low] * (self.high > 500)"),
    }
    results = graded(
        tmp_path, refereed(tmp_path, top=f"{CLASS}\nlimits: {{cpu_seconds: 0.5}}"), works
    )
    assert [id for id, result in results.items() if result["score"] != 0] == ["right"]
    assert results["right"]["score"] == 10
    for number, (mistake, words) in enumerate(guesses.values()):
        failed = find(results[str(number)], "work.it")
        assert (failed["mistake"], failed["line"]) == (mistake, 6)
        assert words in failed["message"] and "a.py:6" in failed["message"]
    assert 'told("lower") failed: Guesser has no method told' in said(results["no-method"])
    assert "Guesser(0, 999) failed" in said(results["no-parameters"])
    assert "too large" in said(results["too-large"])


@pytest.mark.parametrize(
    ("body", "answer", "whose"),
    [
        ("{'N': 1, 'S': 2}[student.call()]", "'north'", "in doubt"),
        ("x, y = student.call()\nif x > y: pass", "None", "theirs"),
        ("raise Failure('Not ' + student.call())", "4", "in doubt"),
        ("Failure('Not raised.')", "4", "ours"),
        (
            "class Box:\n    def get(): pass\nstudent.call(student.hand_over(Box()))",
            "given[0].get()",
            "ours",
        ),
        (
            "if abs(student.call() - case) > 0.1:\n    raise Failure('No.')",
            "float('nan')",
            "theirs",
        ),
        ("x, y = student.call()", "(1, 2, 3)", "theirs"),
        ("student.call(student.hand_over(lambda a, b: a + b))", "given[0]({0}, {1})", "in doubt"),
        (
            "student.call(student.hand_over(lambda a, b: len(a) + len(b)))",
            "given[0](0, 1)",
            "theirs",
        ),
        (
            "student.call(student.hand_over(lambda a, b: a[0] + 1 + -b))",
            "given[0](2, [1])",
            "theirs",
        ),
        ("student.call(student.hand_over(lambda a, b: a + b + None))", "given[0](0, 1)", "ours"),
        ("sum([student.call(), student.call()])", "None", "theirs"),
        ("[0, 0, 0][student.call()]", "7", "in doubt"),
        ("if len(student.call()) != 2: raise Failure('No.')", "7", "theirs"),
        ("student.call()\nnobody", "None", "ours"),
        ("student.call()\nbest = None\nbest + 1", "None", "ours"),
        ("student.call().no_such_thing", "3", "ours"),
        ("if student.call() == case: {}['key']", "3", "ours"),
        ("if (got := student.call()) != case:\n    raise Failure('Not ' + got)", "4", "ours"),
        ("assert student.call() == case", "4", "ours"),
        ("return student.call() == case", "4", "ours"),
        ("student.call(object())", "3", "ours"),
        ("student.new()", "3", "ours"),
        ("raise SystemExit", "3", "ours"),
        pytest.param("while True: pass", "3", "ours", marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_a_crash_of_the_referee_is_charged_only_to_an_answer_that_caused_it(
    tmp_path, body, answer, whose
):
    assignment = refereed(tmp_path, judging(body), FUNCTION)
    works = {"a": f"def work(*given):\n    return {answer}\n"}
    result = graded(tmp_path, assignment, works, status=3 if whose == "ours" else 0)["a"]
    if whose != "ours":
        assert (result["score"], find(result, "work.it")["line"]) == (0, 2)
        assert result["flags"] == (["unusable-answer"] if whose == "in doubt" else [])
        assert bool(result["withheld"]) == (whose == "in doubt")
    else:
        assert result["score"] is None
        assert "Traceback" in result["reasons"]["grader-fault"]
        assert (
            body.startswith(("return", "Failure"))
            or 'referee.py", line' in result["reasons"]["grader-fault"]
        )
        assert "Traceback" not in (tmp_path / "out/feedback/a.txt").read_text()


@pytest.mark.parametrize(
    "slip", [("player.guess()", "player.gues()"), ("== case", "== [0][guess]"), ("(10)", "(3)")]
)
def test_what_fails_for_the_solution_too_is_no_students_zero(tmp_path, slip):
    assignment = refereed(tmp_path, GUESSING.replace(*slip), files={"solution/a.py": RIGHT})
    works = {"right": RIGHT, "crashes": RIGHT.replace(GUESS, "raise KeyError")}
    for result in graded(tmp_path, assignment, works, status=3).values():
        assert result["score"] is None and "fails for the solution" in str(result["reasons"])


def test_an_exception_that_the_solution_raises_too_is_no_students_zero(tmp_path):
    referee = GUESSING.replace("new(0, 999)", "new(0, '999')")
    assignment = refereed(tmp_path, referee, files={"solution/a.py": RIGHT})
    works = {"right": RIGHT, "own-crash": RIGHT.replace(GUESS, "raise KeyError")}
    results = graded(tmp_path, assignment, works, status=3)
    assert [results[name]["score"] for name in works] == [None, 0]


def test_a_method_that_the_solution_lacks_too_is_the_referees_slip(tmp_path):
    body = "box = student.new()\nif box.pop() != 1:\n    raise Failure(str(box.sise()))"
    boxed = "class Guesser(list):\n    def __init__(self): self.append(%s)\n    def size(self): 0"
    assignment = refereed(tmp_path, judging(body), files={"solution/a.py": boxed % 1})
    works = {"right": boxed % 1, "wrong": boxed % 2, "no-pop": "class Guesser: pass"}
    results = graded(tmp_path, assignment, works, status=3)
    assert [results[name]["score"] for name in works] == [10, None, 0]
    assert "referee.py:6: this line calls `sise`" in str(results["wrong"]["reasons"])


def test_a_heading_and_the_name_of_a_handed_method_are_repaired(tmp_path):
    body = (
        "class Shop:\n    def price(self): return case\nbuyer = student.new()\n"
        "buyer.buy(student.hand_over(Shop()))\nif buyer.spent() != 2 * case: raise Failure('No.')"
    )
    right = (
        "class Guesser:\n    def buy(self, shop):\n        self.sum = 2 * shop.price()\n"
        "    def spent(self):\n        return self.sum\n"
    )
    works = {
        "self": right.replace("spent(self)", "spent()"),
        "name": right.replace("price", "prise"),
    }
    assignment = refereed(tmp_path, judging(body), f"{CLASS}\nslip_costs: 25%", repair=True)
    results = graded(tmp_path, assignment, works)
    assert [(one["score"], one["items"][0]["repair"]["line"]) for one in results.values()] == [
        (7.5, 3),
        (7.5, 4),
    ]


@pytest.mark.parametrize(
    ("referee", "words"),
    [
        ("def judge(:", "referee.py:1: this is not valid Python"),
        ("\n1 / 0", "referee.py:2: the referee does not load (ZeroDivisionError"),
        ("import helper", "referee.py:1: a referee is one file"),
        ("def cases(dice, hidden): return [1]", "it has no `def judge(case, student):`"),
        (judging("pass", "[1 / (not hidden)]"), "referee.py:2: the referee fails in `cases`"),
        (judging("pass", "range(10**9)"), "at most 1,000 cases"),
        (judging("pass", "[]"), "no public case"),
    ],
)
def test_a_referee_that_does_not_load_is_refused(tmp_path, referee, words):
    folder = write(tmp_path / "class", {"a/a.py": RIGHT})
    assert words in refusal(
        "grade", folder, "--out", tmp_path / "out", *refereed(tmp_path, referee)
    )
    assert not (tmp_path / "out").exists()


def test_no_case_or_student_affects_another_and_prints_spoil_no_report(tmp_path):
    body = "print('judging')\ncase.pop()\nCALLS.append(student.call())\nassert len(CALLS) == 1"
    referee = judging(body, "[[1]] * 2") + "CALLS = []\n"
    assignment = refereed(tmp_path, referee.replace("\n", "\r\n").encode("utf-16"), FUNCTION)
    results = graded(tmp_path, assignment, {name: f"def work(): return '{name}'" for name in "ab"})
    assert [result["score"] for result in results.values()] == [10, 10]
    assert check(tmp_path / "class/a", *assignment)["score"] == 10


def test_a_hidden_case_tells_only_a_phrase_that_the_file_spells_out(tmp_path):
    body = "if student.call(case) != 1:\n    raise Failure(f'Not {case}.', f'wrong on {case}')"
    assignment = refereed(tmp_path, judging(body, "[987654 if hidden else 1]"), FUNCTION)
    result = graded(tmp_path, assignment, {"a": "def work(n):\n    print(n)\n    return n"})["a"]
    assert said(result) == "On a hidden case: a wrong result."
    assert "work(987654)" in str(find(result, "work.it")["runs"])
    assert not [p for p in (tmp_path / "out/feedback").iterdir() if "987654" in p.read_text()]


def test_a_slip_is_repaired_and_its_calls_are_shown_and_played(tmp_path):
    assignment = refereed(tmp_path, top=f"{CLASS}\nslip_costs: 25%", repair=True)
    slip = RIGHT.replace('== "higher"', '!= "higher"').replace(
        "    if ", "    print(hint)\n        if "
    )
    results = graded(tmp_path, assignment, {"a": slip, "b": RIGHT.replace("guess", "Guess")})
    assert results["b"]["score"] == 7.5 and "You have `Guess`: call it `guess`" in said(
        results["b"]
    )
    result = results["a"]
    assert (result["score"], result["items"][0]["repair"]["line"]) == (7.5, 10)
    for kind in ("txt", "html"):
        assert "guess() -&gt; 749" in (tmp_path / f"out/feedback/a.{kind}").read_text().replace(
            "->", "-&gt;"
        )
    played = run("play", "work", tmp_path / "class/a", *assignment, "--case", "case-2").stdout
    assert '   3  told("higher")\n        | higher\n' in played


def test_an_unending_game_is_ended_by_the_cap(tmp_path):
    assignment = refereed(tmp_path, judging("while student.call(): pass"), FUNCTION, ", cap: 50")
    result = check(write(tmp_path / "a", {"a.py": "def work(): return True"}), *assignment)
    assert said(result) == "Your code had not finished after 50 calls."


VALUES = """from grader.api import Failure
class Shop:
    stock = 3
    def price_of(self, thing, count): return count * 2.5
def cases(dice, hidden, data): return data["words.txt"].split()
def judge(word, student):
    box = student.new(word)
    answers = [
        (box.first_letter(), word[0]), (box.twice(2**40), 2**41), (box.half(5), 2.5),
        (box.reverse((1, 2)), (2, 1)), (box.reverse([1, 2]), [2, 1]), (box.way(), "NORTH"),
        (box.keys({"a": [1], "é\\n": []}), {"a", "é\\n"}), (box.copy().first_letter(), word[0]),
        (box.same(box), True), (box.buy(student.hand_over(Shop(), cap=1)), 5),
        (box.apply(student.hand_over(lambda n: n + 1)), 2), (box.table(), {(0, 1): None}),
    ]
    assert isinstance(box.reverse([1, 2]), tuple) and isinstance(box.reverse((1, 2)), list)
    letters = list("qwertyuiop")
    keys = box.keys(dict.fromkeys(letters, []))
    answers += [(keys, letters), (list(keys), letters), (keys != letters[::-1], True)]
    answers += [(box.unordered() != ["a"], True), (box.unordered(), {"a"})]
    for number, (got, wanted) in enumerate(answers):
        if got != wanted: raise Failure(f"{number}: {got!r}")
    try:
        box.refuse()
    except Failure as failure:
        if failure.raised("ValueError" if student.language == "python" else "IllegalStateException"):
            return
    raise Failure("It did not refuse.")
"""
BOXES = {
    "python": """import enum
class Guesser:
    def __init__(self, word): self.word = word
    def first_letter(self): return self.word[0]
    def twice(self, n): return 2 * n
    def half(self, n): return n / 2
    def reverse(self, some): return some[::-1] if type(some) is tuple else (n for n in reversed(some))
    def way(self): return enum.Enum("Way", "NORTH").NORTH
    def keys(self, table): return table.keys()
    def copy(self): return Guesser(self.word)
    def same(self, other): return other is self
    def buy(self, shop): return shop.price_of("tea", count=2)
    def apply(self, function): return function(1)
    def table(self): return {(0, 1): None}
    def refuse(self): raise UnicodeError
    def unordered(self): return {"a"}
""",
    "java": """import java.util.*;
class Guesser {
    enum Way { NORTH } record Spot(int x, int y) {} String word;
    interface Shop { double priceOf(String thing, int count); default double two() { return priceOf("tea", 2); } }
    Guesser(String word) { this.word = word; } char firstLetter() { return word.charAt(0); }
    long twice(int n) { return 0; } long twice(long n) { return 2 * n; } float half(double n) { return (float) n / 2; }
    int[] reverse(List<Long> some) { return new int[] {some.get(1).intValue(), some.get(0).intValue()}; }
    Way way() { return Way.NORTH; } Set<String> keys(Map<String, int[]> table) { return table.keySet(); }
    Guesser copy() { return new Guesser(word); } boolean same(Guesser other) { return other == this; }
    int apply(java.util.function.IntUnaryOperator function) { return function.applyAsInt(1); }
    Map<Spot, String> table() { return Collections.singletonMap(new Spot(0, 1), null); }
    double buy(Shop shop) { return shop.two(); }
    void refuse() { throw new IllegalStateException() {}; }
    Set<String> unordered() { return new HashSet<>(List.of("a")); }
}
""",
}
SLOW_JAVA = pytest.param("java", marks=[pytest.mark.slow, pytest.mark.each_jdk])


@pytest.mark.parametrize("language", ["python", SLOW_JAVA])
def test_values_and_callbacks_mean_the_same_in_both_languages(tmp_path, language):
    top, files = f"{CLASS}\nlanguage: {language}", {"words.txt": "tea milk"}
    assignment = refereed(tmp_path, VALUES, top, ", data: words.txt", files)
    buy = "shop.two()" if language == "java" else 'shop.price_of("tea", count=2)'
    works = {"right": BOXES[language], "greedy": BOXES[language].replace(buy, f"{buy} + {buy}")}
    results = graded(tmp_path, assignment, works, "Guesser.java" if language == "java" else "a.py")
    assert results["right"]["score"] == 10, said(results["right"])
    greedy = find(results["greedy"], "work.it")
    assert (greedy["mistake"], greedy["steps"], greedy["cap"]) == ("too many calls", 1, 1)
    assert greedy["line"] == (4 if language == "java" else 12)


def test_code_cannot_get_round_what_was_handed_over(tmp_path):
    calls = {
        "secret": "return lock.secret",
        "form": "lock.try_code(1234)",
        "parameters": "lock.try_code()",
        "swallows": "while True:\n        try: lock.try_code('1111')\n        except BaseException: pass",
    }
    works = {name: f"def crack(lock):\n    {call}\n" for name, call in calls.items()}
    example = "--assignment", ROOT / "examples/mastermind/python.yaml"
    results = graded(tmp_path, example, works)
    failed = {name: find(result, "crack.opens") for name, result in results.items()}
    assert {name: one["mistake"] for name, one in failed.items()} == {
        "secret": "an exception",
        "form": WRONG_FORM,
        "parameters": "a call that does not fit",
        "swallows": "too many calls",
    }
    assert [failed[name]["line"] for name in ("secret", "form", "parameters")] == [2, 2, 2]


@pytest.mark.slow
def test_java_gets_lines_and_repairs(tmp_path):
    run("new", tmp_path / "own", "--kind", "referee", "--language", "java")
    works = {
        "right": IN_JAVA,
        "slip": IN_JAVA.replace("(low + high)", "(low - high)"),
        "misspelt": IN_JAVA.replace("told", "tolld"),
        "void": IN_JAVA.replace("public Guesser(", "public void Guesser("),
        "throws": IN_JAVA.replace("return (low + high) / 2;", "throw new Error();"),
        "other-type": IN_JAVA.replace("int low, int high", "String low, int high").replace(
            "this.low = low;", ""
        ),
    }
    assignment = "--assignment", tmp_path / "own/assignment.yaml"
    results = graded(tmp_path, assignment, works, "Guesser.java")
    assert [results[name]["score"] for name in works] == [10, 7.5, 7.5, 7.5, 0, 0]
    assert "has a return type, so it is not a constructor" in said(results["void"])
    assert find(results["throws"], "search.finds")["line"] == 11
    assert "0 does not fit the type String" in said(results["other-type"])


@pytest.mark.slow
def test_a_function_is_a_static_method_with_its_java_name(tmp_path):
    top = "roles: {it: {function: twice_of}}\nlanguage: java\nslip_costs: 25%"
    referee = judging("if student.call(case) != 2 * case: raise Failure('No.')")
    right = "class A {\n    static int twiceOf(int n) {\n        return n + n;\n    }\n}"
    works = {"right": right, "not-static": right.replace("static ", ""), "other": "class A {}"}
    results = graded(tmp_path, refereed(tmp_path, referee, top, repair=True), works, "A.java")
    assert [results[name]["score"] for name in works] == [10, 7.5, 0]
    assert not results["right"]["notes"] and "No method twiceOf" in said(results["other"])


@pytest.mark.parametrize("language", ["python", pytest.param("java", marks=pytest.mark.slow)])
@pytest.mark.parametrize(("example", "points"), [("micromouse", 20), ("mastermind", 10)])
def test_each_example_gives_its_answer_everything_and_its_starter_nothing(
    tmp_path, example, points, language
):
    home = ROOT / "examples" / example
    works = {name: files_of(home / language / name) for name in ("solution", "starter")}
    works["solution"].pop("Lock.java", None)  # which students need not hand in
    folder = write(tmp_path / "class", works)
    results = grade(folder, tmp_path / "out", "--assignment", home / f"{language}.yaml")
    assert (results["solution"]["score"], results["starter"]["score"]) == (points, 0)


@pytest.mark.slow
def test_recorded_moves_are_drawn_and_replayed(tmp_path):
    home = ROOT / "examples/micromouse"
    code = files_of(home / "python/solution")["mouse.py"]
    work = write(
        tmp_path / "a",
        {
            "a.py": code.replace(
                "return self.homeward[x, y]", "print('go')\n        return 'NESW'.strip(doors)[0]"
            )
        },
    )
    assignment = "--assignment", home / "python.yaml"
    shown = run("check", work, *assignment, "--html", tmp_path / "a.html", status=1).stdout
    assert "into a wall" in shown and "X the mistake" in shown and "--maze small-" in shown
    assert '"wrong":1' in (tmp_path / "a.html").read_text()
    played = run("play", "races", work, *assignment, "--maze", home / "mazes/practice.txt").stdout
    assert "(0, 0) east into the wall" in played and "| go" in played


@pytest.mark.slow
def test_the_starter_and_the_package_grade_without_the_course_folder(tmp_path, wheel):
    run("new", own := tmp_path / "own", "--kind", "referee")
    text = (own / "assignment.yaml").read_text().replace("points: 10\n", "points: 12\n")
    secret = judging("student.new(0, 1)", "['not for students']")
    more = "      more: {kind: referee, file: secret.py, role: player, hidden: true, points: 2}\n"
    write(own, {"assignment.yaml": text + more, "secret.py": secret})
    assignment = "--assignment", own / "assignment.yaml"
    run("init", starter := tmp_path / "starter", *assignment)
    run("package", "gradescope", *assignment, "--wheel", wheel, "--out", tmp_path / "a.zip")
    shutil.rmtree(own)
    assert not [p for p in starter.rglob("*.*") if p.is_file() and b"not for stu" in p.read_bytes()]
    write(starter, {"guesser.py": RIGHT})
    assert "Hidden cases were left out" in run("check", cwd=starter).stdout
    zipfile.ZipFile(tmp_path / "a.zip").extractall(package := tmp_path / "package")
    options = "--assignment", "maze-grader.yaml", "--seed-file", "seed", "--allow-unconfined"
    run("autograde", starter, *options, "--format", "gradescope", "--out", "r.json", cwd=package)
    assert json.loads((package / "r.json").read_text())["score"] == 12


@pytest.mark.parametrize("name", ["Guesser", "Model"])
def test_init_refuses_a_referee_that_holds_the_solution(tmp_path, name):
    held = RIGHT if name == "Guesser" else RIGHT.replace("Guesser", name).replace("self", "me")
    files = {"solution/a.py": RIGHT, "starter/a.py": "class Guesser: pass"}
    assignment = refereed(tmp_path, f"{GUESSING}\n{held}", files=files)
    assert "referee.py holds" in refusal("init", tmp_path / "out", *assignment)
    assert not (tmp_path / "out").exists()


LOOP = "wanted = 1\nfor n in range(1, case + 1):\n    wanted *= n\n"
COMPARING = "if got != wanted: raise Failure('No.')"


@pytest.mark.parametrize(
    ("body", "held"),
    [
        (f"{LOOP}got = student.call(case)\n{COMPARING}", "wanted"),
        (f"got = student.call(case)\n{LOOP}{COMPARING}", "wanted"),
        (
            "for top in range(case + 9):\n    wanted = []\n    for n in range(top): wanted.append(n)"
            f"\n    got = student.call(top)\n    {COMPARING}",
            "wanted",
        ),
        (
            "def down(n): return n * down(n - 1) if n else 1\n"
            f"got, wanted = student.call(case), down(case)\n{COMPARING}",
            "down",
        ),
        (f"for n, wanted in [(3, 6), (4, 24)]:\n    got = student.call(n)\n    {COMPARING}", None),
        (
            "got = student.call(case)\nfor n in range(1, case + 1):\n    got /= n\n"
            "if got != 1: raise Failure('No.')",
            None,
        ),
        (f"{LOOP}got = student.call(student.hand_over(lambda n: n < wanted))\n{COMPARING}", None),
    ],
)
def test_init_refuses_a_judge_that_works_out_the_answer(tmp_path, body, held):
    files = {"starter/a.py": "def work(n): pass"}
    assignment = refereed(tmp_path, judging(body, "[3, 5]"), FUNCTION, files=files)
    if held:
        assert f"its `{held}` passes every case" in refusal("init", tmp_path / "out", *assignment)
    else:
        run("init", tmp_path / "out", *assignment)
    assert (tmp_path / "out").exists() == (not held)


def test_a_platform_gets_no_score_that_a_gradebook_would_not(tmp_path):
    assignment = refereed(tmp_path, judging("{'N': 1, 'S': 2}[student.call()]"), FUNCTION)
    work = write(tmp_path / "a", {"a.py": "def work(): return 'north'"})
    options = "--format", "gradescope", "--out", tmp_path / "r.json"
    refused = refusal("autograde", work, *assignment, *options)
    assert "made the referee raise" in refused and "north" not in refused
    assert not (tmp_path / "r.json").exists()


@pytest.mark.slow
@pytest.mark.parametrize("given", ["", "package game;"])
def test_java_in_any_package_is_handed_the_starters_interface(tmp_path, given):
    shutil.copytree(ROOT / "examples/mastermind", home := tmp_path / "course")
    bare = files_of(home / "java/solution")
    for path in home.glob("java/*/*.java"):
        path.write_text(given + path.read_text())
    breaker, lock = bare["Breaker.java"], bare["Lock.java"]
    works = {
        "no-package": {"Breaker.java": breaker},
        "own-package": {"Breaker.java": f"package hw3;{breaker}"},
        "both-moved": {
            "Breaker.java": f"package hw3;{breaker}",
            "Lock.java": f"package hw3;{lock}",
        },
        "one-moved": {"Breaker.java": f"package hw3;{breaker}", "Lock.java": given + lock},
    }
    if given:
        works["imported"] = {"Breaker.java": f"package hw3; import game.*;{breaker}"}
    folder = write(tmp_path / "class", works)
    results = grade(folder, tmp_path / "out", "--assignment", home / "java.yaml")
    assert {id: result["score"] for id, result in results.items()} == dict.fromkeys(works, 10)


def test_verify_finds_a_bug_that_only_wrong_work_comes_to(tmp_path):
    files = {"solution/a.py": RIGHT, "starter/a.py": "class Guesser: pass"}
    assignment = refereed(tmp_path, GUESSING.replace("raise Failure", "raise Faliure"), files=files)
    assert "FAIL  the referee has a bug" in run("verify", *assignment, status=1).stdout


def test_editing_the_referee_regrades(tmp_path):
    assignment = refereed(tmp_path)
    assert graded(tmp_path, assignment, {"a": RIGHT})["a"]["score"] == 10
    write(tmp_path, {"referee.py": GUESSING.replace("range(10)", "range(3)")})
    graded(tmp_path, assignment, {})
    assert stored(tmp_path / "out")["a"]["score"] == 0


def test_students_get_the_judge_and_the_public_cases_and_no_more(tmp_path):
    referee = """from dataclasses import dataclass
from grader.api import Failure
# The last is quokka.
RARE = ["numbat"]
RARE += ["quokka"]
SIGNS = {}
SIGNS.update(loud="!")

@dataclass
class Word:
    text: str

def cases(dice, hidden, data):
    words = [*RARE, *data["more.txt"].split()] if hidden else ["cat", "dog"]
    return [Word(word) for word in words]

def of_another_check(dice, hidden):
    return ["bilby"]

def judge(case, student):
    cases = 1  # its own variable
    if student.call(case.text) != case.text + SIGNS["loud"] * cases:
        raise Failure(f"Wrong for {case.text}.")

if __name__ == "__main__":
    print(judge, "dingo")
"""
    files = {"more.txt": "wombat", "starter/a.py": "def work(text): pass"}
    assignment = refereed(tmp_path / "course", referee, FUNCTION, ", data: [more.txt]", files)
    run("init", starter := tmp_path / "starter", *assignment)
    given = b"".join(path.read_bytes() for path in starter.rglob("*") if path.is_file())
    assert [
        w for w in ("numbat", "quokka", "wombat", "bilby", "dingo") if w.encode() in given
    ] == []
    for code, score in (("text + '!'", 10), ("text + '!' * (text == 'cat')", 0)):
        write(starter, {"a.py": f"def work(text): return {code}"})
        theirs, ours = check(starter), check(starter, *assignment)
        assert theirs["score"] == score and said(theirs) == said(ours)
        assert find(theirs, "work.it")["runs"] == find(ours, "work.it")["runs"]


def test_the_order_of_the_referees_own_sets_does_not_vary(tmp_path):
    referee = judging("raise Failure(''.join(set(case)))", "[list({*'abcdefghijklmnop'})]")
    assignment = refereed(tmp_path / "course", referee, FUNCTION)
    work = write(tmp_path / "work", {"a.py": "def work(): return 1"})
    first, second = (check(work, *assignment, env={"PYTHONHASHSEED": seed}) for seed in "12")
    assert len(find(first, "work.it")["message"]) == 16 and said(first) == said(second)
