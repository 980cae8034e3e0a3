"""What counts as a repair under an instructor's own tests, and what it earns."""

import pytest
from support import ONE_FILE, course, grade, scores, write

SLIPS = "slip_costs: 25%"
TOTAL = """def total(numbers, least):
    found = 0
    for number in numbers:
        if number >= least:
            found += number
    return found
"""
TOTAL_TESTS = """import pytest
from work import total
@pytest.mark.parametrize("numbers, least, expected", [
    ([5, 2, 7], 5, 12), ([3, 3], 3, 6), ([9, 1], 4, 9), ([], 1, 0), ([8, 6, 2], 2, 16), ([1], 2, 0),
])
def test_total(numbers, least, expected):
    assert total(numbers, least) == expected
"""


def graded(folder, tests, works, checks=ONE_FILE, more=None, top=SLIPS, file="work.py"):
    files = {"test_it.py": tests, f"starter/{file}": "", f"solution/{file}": works.pop("right")}
    options = course(folder / "course", checks, files | (more or {}), top, repair=True)
    write(folder / "class", {f"{name}/{file}": work for name, work in works.items()})
    return grade(folder / "class", folder / "out", *options)


def credit(result):
    return result["items"][0]["edits"], result["score"]


def test_credit_falls_with_each_edit(tmp_path):
    one = TOTAL.replace("found = 0", "found = 1")
    works = {"right": TOTAL, "one": one, "two": one.replace(">=", "<")}
    works["afar"] = TOTAL.replace("found += number", "found = str(found) + 'and' + repr(least)")
    works["afar"] = works["afar"].replace("found = 0", "found = numbers.total")
    results = graded(tmp_path, TOTAL_TESTS, works)
    assert [credit(results[name]) for name in ("one", "two", "afar")] == [(1, 7.5), (2, 5), (0, 0)]
    assert [results[name]["flags"] for name in ("two", "afar")] == [[], ["low-for-an-attempt"]]


@pytest.mark.slow
def test_each_kind_of_edit(tmp_path):
    slips = {
        "operands": ("number >= least", "least >= number"),
        "variable": ("+= number", "+= least"),
        "wrapped": ("return found", "return str(found)"),
        "not-added": ("found += number", "found = number"),
        "block": ("    return found", "        return found"),
        "base-case": ("found = 0", "found = 0 * numbers[0]"),
    }
    works = {name: TOTAL.replace(*slip) for name, slip in slips.items()}
    works["global"] = "example = [5, 2, 7]\n" + TOTAL.replace("in numbers", "in example")
    results = graded(tmp_path, TOTAL_TESTS, works | {"right": TOTAL})
    assert {name: result["items"][0]["edits"] for name, result in results.items()} == dict.fromkeys(
        works, 1
    )


def test_an_edit_that_changes_the_tests_parameters_spoils_no_later_one(tmp_path):
    late = TOTAL.replace("    return found\n", "    numbers.append(least)\n    return found + 1\n")
    results = graded(tmp_path, TOTAL_TESTS, {"right": TOTAL, "late": late})
    assert credit(results["late"]) == (1, 7.5)


@pytest.mark.slow
def test_an_edit_that_is_the_whole_answer_earns_nothing(tmp_path):
    tests = "from work import *\ndef test_flip(): assert flip([1, 2]) == [2, 1]\n"
    right = "def flip(items):\n    return items[::-1]\ndef choice():\n    return 'Q'\n"
    stub = "OPTIONS = 'P', 'Q'\ndef flip(items):\n    return items\n"
    stub += "def choice():\n    pick = 'P'\n    return pick\n"
    for name, test in (
        ("flip", tests),
        ("quiz", "from work import *\ndef test_it(): assert choice() == 'Q'\n"),
    ):
        result = graded(tmp_path / name, test, {"right": right, "stub": stub})["stub"]
        assert (credit(result), result["flags"]) == ((0, 0), [])


def test_nor_does_the_starters_own_line(tmp_path):
    slip = TOTAL.replace(">=", ">")
    more = {"starter/work.py": slip}
    assert credit(graded(tmp_path, TOTAL_TESTS, {"right": TOTAL, "a": slip}, more=more)["a"]) == (
        0,
        5,
    )


def test_nor_one_for_a_failure_that_does_not_repeat(tmp_path):
    unwatched = "import sys\n" + TOTAL.replace(
        "    return", "    found += not sys.gettrace()\n    return"
    )
    assert credit(graded(tmp_path, TOTAL_TESTS, {"right": TOTAL, "a": unwatched})["a"]) == (0, 0)


@pytest.mark.slow
def test_nor_does_one_that_defeats_the_tests(tmp_path):
    right = """class Money:
    def __init__(self, cents):
        self.cents = cents
    def __eq__(self, other):
        return self.cents == other.cents
    def doubled(self):
        return Money(self.cents * 2)
"""
    tests = "from work import Money\ndef test_it(): assert Money(21).doubled() == Money(42)\n"
    wrong = right.replace("self.cents * 2", "len(str(self.cents)) - 99")
    assert credit(graded(tmp_path, tests, {"right": right, "wrong": wrong})["wrong"]) == (0, 0)


@pytest.mark.parametrize(("forbidden", "edits"), [("min", 1), ("max", 0)])
def test_an_edit_may_break_no_rule(tmp_path, forbidden, edits):
    right = "def top(items):\n    return sorted(items)[-1]\n"
    slip = "def top(items):\n    numbers = [item + 0 for item in items]\n    return min(numbers)\n"
    tests = "from work import top\ndef test_a(): assert top([4, 9, 2]) == 9\n"
    rules = f"rules: {{kind: rules, forbid_calls: [{forbidden.replace('min', 'eval')}], points: 1}}"
    checks = f"{ONE_FILE.replace('10', '9')}\n      {rules}"
    assert (
        credit(graded(tmp_path, tests, {"right": right, "slip": slip}, checks)["slip"])[0] == edits
    )


def test_neither_a_large_test_that_passes_nor_a_wait_uses_up_the_search(tmp_path):
    tests = f"{TOTAL_TESTS}def test_large():\n    assert total([9] * 60_000, 1) == 540_000\n"
    waits = """from queue import Queue
def total(numbers, least):
    waiting, found = Queue(), 0
    for number in numbers:
        waiting.put(number)
    while not waiting.empty():
        number = waiting.get(timeout=3)
        if number > least:
            found += number
    return found
"""
    works = {"right": TOTAL, "large": TOTAL.replace(">=", ">"), "waits": waits}
    assert [credit(result)[0] for result in graded(tmp_path, tests, works).values()] == [1, 1]


def test_an_edit_that_spells_a_hidden_value_is_not_shown(tmp_path):
    right = "def fee(hours):\n    return hours * 2 + 7342\n"
    tests = "from work import fee\ndef test_it(): assert fee(0) == 7342\n"
    checks = ONE_FILE.replace("}", ", hidden: true}")
    works = {"right": right, "slip": right.replace("7342", "7341")}
    assert credit(graded(tmp_path, tests, works, checks)["slip"]) == (1, 7.5)
    for file in (tmp_path / "out/feedback").iterdir():
        assert "7342" not in file.read_text("utf-8")


def test_a_class_is_grouped_by_repair_and_each_test_has_its_pass_rate(tmp_path):
    strict = TOTAL.replace(">=", ">")
    works = {
        "right": TOTAL,
        "a": strict,
        "b": strict.replace("found", "sum_"),
        "c": TOTAL.replace("+=", "-="),
    }
    works["d"] = TOTAL.replace(
        "found = 0", "if numbers[0] is None:\n        return 0\n    found = 0"
    )
    graded(tmp_path, TOTAL_TESTS, works)
    page = (tmp_path / "out/class.html").read_text("utf-8")
    assert "<strong>2</strong> work: mended by <code>&gt;=</code> for <code>&gt;</code>" in page
    assert "<strong>1</strong> work: mended by <code>+=</code> for <code>-=</code>" in page
    assert "an exception" not in page
    assert "test_total[numbers3-1-0]" in page and "a failed assertion" not in page


@pytest.mark.slow
def test_an_error_is_charged_to_the_item_that_runs_its_code_and_costs_one_slip(tmp_path):
    right = f"def twice(number):\n    return number + number\n{TOTAL}"
    tests = (
        TOTAL_TESTS.replace("import total", "import *") + "def test_twice(): assert twice(4) == 8"
    )
    check = "{points: 12, checks: {it: {kind: pytest, file: test_it.py, select: %s, points: 12}}}"
    text = f"id: own\npoints: 24\n{SLIPS}\nsolution: solution\nitems:\n"
    text += f"  twice: {check % 'test_twice'}\n  total: {check % 'test_total*'}\n"
    write(tmp_path, {"own.yaml": text, "test_it.py": tests, "solution/work.py": right})
    colon = right.replace("least):", "least)")
    more = colon.replace("return found", "return found if len(numbers) < 3 else repr(least)[9:]")
    more = more.replace("found = 0", "found = 0 if len(numbers) < 3 else str(least).total")
    write(tmp_path / "class", {"colon/work.py": colon, "more/work.py": more})
    results = grade(tmp_path / "class", tmp_path / "out", "--assignment", tmp_path / "own.yaml")
    assert [list(scores(result).values()) for result in results.values()] == [[12, 9], [12, 5]]
    assert "the checks would earn 8" in (tmp_path / "out/feedback/more.txt").read_text("utf-8")


def test_wrong_output_is_traced_from_the_line_that_printed_it(tmp_path):
    right = """count, total = int(input()), 0
for _ in range(count):
    total += int(input())
print(f"Average: {total / count:.1f}")
print("Counted:", count)
"""
    slips = {
        "word": ("Average", "Avrage", 4),
        "places": (".1f", ".2f", 4),
        "in-the-string": ("total / count", "total // count", 4),
        "sum": ("+=", "=", 3),
        "afar": ('", count)', '", repr(range(total))[::2].title())', 5),
    }
    works = {name: right.replace(old, new) for name, (old, new, _) in slips.items()}
    cases = "{input: [2, 3, 4]}, {input: [3, 9, 1, 4]}"
    checks = f"it: {{kind: program, main: work.py, points: 10, cases: [{cases}]}}"
    results = graded(tmp_path, "", works | {"right": right}, checks)
    for name, (*_, line) in slips.items():
        item = results[name]["items"][0]
        assert (name, item["suspects"][0]["line"], item["edits"]) == (name, line, name != "afar")


JAVA = """import java.util.List;

public class Work {
    static int total(List<Integer> numbers, int least) {
        int found = 0;
        for (int number : numbers) {
            if (number >= least) {
                found += number;
            }
        }
        return found;
    }

    public static void main(String[] args) {
        java.util.Scanner in = new java.util.Scanner(System.in);
        System.out.println("Total " + total(List.of(in.nextInt(), in.nextInt()), in.nextInt()));
    }
}
"""
JUNIT = """import static org.junit.jupiter.api.Assertions.*;
import java.util.List;
import org.junit.jupiter.api.Test;
class WorkTest {
    @Test void some() { assertEquals(12, Work.total(List.of(5, 2, 7), 5)); }
    @Test void all() { assertEquals(6, Work.total(List.of(3, 3), 3)); }
    @Test void one() { assertEquals(9, Work.total(List.of(9, 1), 4)); }
}
"""
# Each is (the right text, the slip, the line of the repair).
JAVA_SLIPS = {
    "comparison": (">=", ">", 7),
    "semicolon": ("found = 0;", "found = 0", 5),
    "brace": ("number;\n            }\n", "number;\n", 8),
    "import": ("import java.util.List;", "", 1),
    "return": ("        return found;\n", "", 11),
    "misspelt": ("found += number", "found += numbr", 8),
}


@pytest.mark.usefixtures("jdk")
@pytest.mark.parametrize(
    "check",
    [
        "kind: junit, file: WorkTest.java",
        "kind: program, main: Work, cases: [{input: 5 7 5}, {input: 3 3 3}, {input: 9 1 4}]",
    ],
    ids=["junit", "program"],
)
@pytest.mark.slow
def test_java_is_repaired_too(tmp_path, check):
    works = {name: JAVA.replace(old, new) for name, (old, new, _) in JAVA_SLIPS.items()}
    top, more = f"{SLIPS}\nlanguage: java", {"WorkTest.java": JUNIT}
    checks = f"it: {{{check}, points: 10}}"
    results = graded(tmp_path, "", works | {"right": JAVA}, checks, more, top, "Work.java")
    for name, (*_, line) in JAVA_SLIPS.items():
        item = results[name]["items"][0]
        assert (name, *credit(results[name])) == (name, 1, 7.5)
        assert item["suspects"][0] == {"file": "Work.java", "line": line}
    values = results["comparison"]["items"][0]["checks"][0]["focus"]["values"]
    assert (values["least"], values["number"]) == (("3", "3") if "junit" in check else ("5", "7"))
