"""The check kind `program`, in both languages."""

import html
import json

import pytest
from support import check, course, failed_tests, find, grade, refusal, run, said, write

from grader.checks.program.matching import Comparison

CASES = """it:
        kind: program
        main: MAIN
        points: 10
        cases:
          - {input: "2\\n3\\n", output: "Sum: 5\\n"}
          - {input: [4, 4], output: "First: Second: Sum: 8"}
          - {input: "10\\n-1"}
          - cases/*.in
          - {input: "31337\\n1\\n", hidden: true}"""
FILES = {"cases/a.in": "\ufeff1\r\n1\r\n", "cases/a.ans": "Sum: 2\r\n\r\n"}
LIMITS = "limits: {cpu_seconds: 1}"
SUM = 'a = int(input("First: "))\nb = int(input("Second: "))\nprint("Sum:", a + b)\n'
IN_MAIN = "def main():\n" + "".join(f"    {line}\n" for line in SUM.splitlines())


def java(body, heading="public static void main(String[] args) throws Exception", name="Sum"):
    return {
        f"{name}.java": f"import java.io.*;\nimport java.util.*;\npublic class {name} {{\n{heading} {{\n{body}\n}} }}"
    }


READ = 'Scanner in = new Scanner(System.in); System.out.print("First: "); int a = in.nextInt(); System.out.print("Second: "); int b = in.nextInt();'
PRINT = 'System.out.println("Sum: " + (a + b));'
# The work, its score, and what is said
PYTHON = {
    "right": (SUM, 10),
    "no-prompts": ("print('Sum:', int(input()) + int(input()), '  ', end='\\r\\n\\n')", 10),
    "own-prompts": ("a = int(input('Menu\\n1 or 2? '))\nprint('b', end='> ')\nprint('Sum:', a + int(input()))", 10),
    "reads-it-all": ("import sys\nprint('Sum:', sum(map(int, sys.stdin.read().split())))\nsys.exit(0)", 10),
    "by-descriptor": ("import os\nos.write(1, b'Sum: %d' % sum(map(int, open(0))))", 10),
    "under-a-guard": (f"{IN_MAIN}if __name__ == '__main__':\n    main()", 10),
    "leaves-things": (f"import os, builtins\nassert not os.path.exists('x') and not hasattr(builtins, 'x')\nopen('x', 'w')\nbuiltins.x = 1\n{SUM}", 10),
    "never-calls-main": (IN_MAIN, 10, "did not call its `main`", "End the file with `main()`"),
    "misspelt-guard": (f"{IN_MAIN}if __name__ == 'main':\n    main()", 10, "did not call its `main`"),
    "subtracts": (SUM.replace("a + b", "a - b"), 0, "`Sum: -1` where `Sum: 5` was expected"),
    "two-spaces": (SUM.replace('"Sum:"', '"Sum: "'), 0, "`Sum:··5⏎` where `Sum:·5⏎`"),
    "prompt-on-a-line": ("print('First:')\nprint('Sum:', int(input()) + int(input()))", 0, "`First:` where"),
    "says-more": (f"{SUM}print('Bye')", 0, "goes on with `Bye`"),
    "echo-is-no-answer": ("input()\ninput('Sum: ')", 0),
    "does-nothing": ("pass", 0, "there is no output"),
    "reads-too-much": (f"{SUM}input('Again? ')", 0, "sum.py:4:", "reads past the end of the input"),
    "keeps-asking": (f"{SUM}while True:\n    try: input()\n    except EOFError: pass", 0, "sum.py:5:", "reads past the end"),
    "loops-once": (f"{SUM}while a == 2:\n    pass", 8, "sum.py:4:", "endless loop"),
    "floods": (f"{SUM}while True:\n    print(a)", 0, "sum.py:4:", "printed far more"),
    "raises-late": (f"{SUM}1 / 0", 0, "sum.py:4:", "ZeroDivisionError"),
    "needs-a-library": (f"import requests\n{SUM}requests.get", 0, "No module named"),
}  # fmt: skip
JAVA = {
    "right": (java(READ + PRINT), 10),
    "reader": (java('BufferedReader in = new BufferedReader(new InputStreamReader(System.in)); System.out.print("? "); int a = Integer.parseInt(in.readLine()); System.out.print("? "); int b = Integer.parseInt(in.readLine());' + PRINT), 10),
    "two-scanners": (java("int a = new Scanner(System.in).nextInt(), b = new Scanner(System.in).nextInt();" + PRINT), 10),
    "in-a-package": ({"src/hw/Sum.java": "package hw; " + java(READ + PRINT)["Sum.java"]}, 10),
    "called-main": (java(READ + PRINT, name="Main"), 10, "Main was graded as Sum"),
    "static-state": (java(READ + "assert false; a += runs++;" + PRINT + "} static int runs; {"), 10),
    "exits": (java(READ + PRINT + 'try { System.exit(0); } finally { System.out.println("never"); }'), 10),
    "in-a-thread": (java(READ + f"new Thread(() -> {{ java.util.concurrent.locks.LockSupport.parkNanos(20_000_000); {PRINT} }}).start();"), 10),
    "not-static": (java(READ + PRINT, "public void main(String[] args)"), 10),
    "closes-at-the-end": (java(READ + "in.close();" + PRINT), 10),
    "closes-too-soon": (java("int a; try (Scanner in = new Scanner(System.in)) { a = in.nextInt(); }\nint b = new Scanner(System.in).nextInt();" + PRINT), 0, "Sum.java:6:", "after closing it"),
    "prompts-on-lines": (java(READ.replace("print", "println") + PRINT), 0, "print it with no line end"),
    "goes-astray": (java(f'{READ}System.out.println("What?");\nin.next();'), 0, "reads past the end", "Before that, the output has `What?`"),
    "subtracts": (java(READ + PRINT.replace("a + b", "a - b")), 0, "`Sum: -1` where `Sum: 5` was expected"),
    "reads-too-much": (java(f"{READ}{PRINT}\nin.next();"), 0, "Sum.java:6:", "reads past the end of the input"),
    "loops-once": (java(f"{READ}{PRINT}\nwhile (a == 2) {{}}"), 8, "Sum.java:6:", "endless loop"),
    "floods": (java(f"{READ}\nwhile (true) {PRINT}"), 0, "Sum.java:6:", "printed far more"),
    "does-not-compile": (java(READ + "\nint c"), 0, "Sum.java:6:", "does not compile"),
}  # fmt: skip


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scripts")
    files = FILES | {"solution/sum.py": SUM, "starter/sum.py": ""}
    own = course(folder, CASES.replace("MAIN", "sum.py"), files, LIMITS)
    write(folder / "class", {f"{name}/sum.py": case[0] for name, case in PYTHON.items()})
    return folder, own, grade(folder / "class", folder / "out", *own)


@pytest.fixture(scope="module")
def classes(tmp_path_factory, jdk):
    folder = tmp_path_factory.mktemp("classes")
    files = FILES | {"solution": java(READ + PRINT)}
    own = course(folder, CASES.replace("MAIN", "Sum"), files, f"language: java\n{LIMITS}")
    write(folder / "class", {name: case[0] for name, case in JAVA.items()})
    return grade(folder / "class", folder / "out", *own)


def holds(result, score, *phrases):
    assert result["score"] == score, said(result)
    assert [phrase for phrase in phrases if phrase not in said(result)] == [], said(result)


@pytest.mark.parametrize("name", PYTHON)
def test_a_script(scripts, name):
    result = scripts[2][name]
    holds(result, *PYTHON[name][1:])
    assert ("forgiven" in result["flags"]) == ("call its" in said(result))
    assert ("missing-library" in result["flags"]) == (name == "needs-a-library")


@pytest.mark.slow
@pytest.mark.parametrize("name", JAVA)
@pytest.mark.each_jdk
def test_a_class(classes, name):
    holds(classes[name], *JAVA[name][1:])


def test_feedback_shows_the_terminal_beside_what_was_expected(scripts):
    lines = [
        line.strip()
        for line in (scripts[0] / "out/feedback/two-spaces.txt").read_text("utf-8").splitlines()
    ]
    at = lines.index("Your run, with «input» | Expected")
    assert [[side.rstrip() for side in line.split("|")] for line in lines[at + 1 : at + 4]] == [
        ["First: «2»", ""],
        ["Second: «3»", ""],
        ["Sum: ·5", " Sum: 5"],
    ]
    page = html.unescape((scripts[0] / "out/feedback/two-spaces.html").read_text("utf-8"))
    assert '<kbd class="input">3</kbd>' in page and '<mark class="different">·</mark>' in page


@pytest.mark.slow
def test_the_starter_has_the_solutions_output_and_nothing_hidden(scripts, tmp_path):
    folder, own, _ = scripts
    run("init", tmp_path, *own)
    shown = [*tmp_path.rglob("*.*"), *(folder / "out/feedback").iterdir()]
    assert not [path for path in shown if path.is_file() and b"3133" in path.read_bytes()]
    assert check(write(tmp_path, {"sum.py": PYTHON["own-prompts"][0]}))["score"] == 10
    assert "`Sum: 9`" in json.dumps(check(write(tmp_path, {"sum.py": "print(1)"})))
    assert "Your run | Expected\n1  " in run("play", "it", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("options", "printed", "expected", "same"),
    [
        ({}, "a \t\r\n\nb\n\n \n", "a\n\nb", True),
        ({}, " a", "a", False),
        ({}, "Zoe\u0308", "Zo\u00eb", True),
        ({"ignore_case": True}, "Zoe\u0308", "ZO\u00cb", True),
        ({"exact": True}, "Zoe\u0308", "Zo\u00eb", False),
        ({}, "a\nb", "a\n\nb", False),
        ({}, "1.0", "1", False),
        ({"exact": True}, "a\n", "a", False),
        ({"exact": True}, "a \n", "a\n", False),
        ({"ignore_case": True}, "ÉA b", "éa B", True),
        ({"tolerance": "0.01"}, "Pi is 3.14.", "Pi is 3.15.", True),
        ({"tolerance": "0.01"}, "Pi is 3.139", "Pi is 3.15", False),
        ({"tolerance": "0.01"}, "Pie is 3.15", "Pi is 3.15", False),
        ({"tolerance": "0.01"}, "-2", "2", False),
        ({"tolerance": "1%"}, "1.009e3", "1000", True),
        ({"only_numbers": True}, "From 3 to 4.0!", "3-4", True),
        ({"only_numbers": True}, "3 4 5", "3 4", False),
        ({"only_numbers": True}, "-3", "3", False),
        ({"only_numbers": True}, "", "None found", False),
    ],
)
def test_what_counts_as_the_same(options, printed, expected, same):
    assert (Comparison(**options).difference(printed, expected) is None) == same


@pytest.mark.slow
def test_arguments_patterns_statuses_files_and_data(tmp_path):
    checks = """it:
        kind: program
        main: count-1.2.py
        points: 10
        data: data
        cases:
          - {name: copies, args: [data/open.txt], writes: {out.txt: "3"}, pattern: 'Read \\d+'}
          - {name: as-the-solution, args: [data/open.txt], writes: out.txt}
          - {name: usage, status: 2, output: usage, ignore_case: true}
          - {name: to-the-byte, output: "Usage\\n", exact: true}
          - {name: secret, args: [data/closed.txt], hidden: true}"""
    right = """import sys
if not sys.argv[1:]:
    print("Usage")
    sys.exit(2)
size = len(open(sys.argv[1]).read())
out = open("out.txt", "w")
out.write(str(size))
print("Read", size)
"""
    files = {"solution/count-1.2.py": right, "data/open.txt": "abc", "data/closed.txt": "abcdefg"}
    own = course(tmp_path, checks, files)
    works = {
        "right": right,
        "status": right.replace("exit(2)", "exit(1)").replace('"Usage"', '"USAGE "'),
        "no-file": right.replace('"out.txt"', '"other.txt"'),
        "wrong-file": right.replace("str(size)", "'4'"),
        "pattern": right.replace('"Read"', '"Had"'),
        "spy": f"import os\nassert sys.argv[1:] == ['data/closed.txt'] or os.listdir('data') == ['open.txt']\n{right}".replace(
            "os\n", "os, sys\n", 1
        ),
    }
    write(tmp_path / "class", {f"{name}/count-1.2.py": code for name, code in works.items()})
    results = grade(tmp_path / "class", tmp_path / "out", *own)
    assert {name: failed_tests(result) for name, result in results.items()} == {
        "right": [],
        "spy": [],
        "status": ["usage", "to-the-byte"],
        "no-file": ["copies", "as-the-solution"],
        "wrong-file": ["copies", "as-the-solution"],
        "pattern": ["copies", "as-the-solution", "secret"],
    }
    assert "exit status 1, not 2" in said(results["status"])
    assert "did not write out.txt" in said(results["no-file"])


def test_results_between_reads_are_not_taken_for_prompts(tmp_path):
    solution = (
        "import sys\nfor line in sys.stdin:\n    print(int(line) * 2, end=' ')\nprint('done')"
    )
    own = course(
        tmp_path,
        "it: {kind: program, main: a.py, points: 10, cases: [{input: [1, 2]}, {input: [3], output: 6 done}]}",
        {"solution/a.py": solution},
    )
    works = {
        "right/a.py": "print(*[int(n) * 2 for n in open(0)], 'done')",
        "same/a.py": solution,
        "wrong/a.py": "print('done')",
    }
    results = grade(write(tmp_path / "class", works), tmp_path / "out", *own)
    assert {name: one["score"] for name, one in results.items()} == {
        "right": 10,
        "same": 10,
        "wrong": 0,
    }


def test_a_slip_in_a_script_is_repaired_and_rules_read_all_of_it(tmp_path):
    checks = """it: {kind: program, main: sum.py, points: 8, cases: [{input: [2, 3]}, {input: [5, 1]}]}
      rule: {kind: rules, forbid_calls: eval, points: 2}"""
    own = course(tmp_path, checks, {"solution/sum.py": SUM}, "slip_costs: 25%", repair=True)
    write(tmp_path / "class", {"slip/sum.py": PYTHON["subtracts"][0]})
    slip = grade(tmp_path / "class", tmp_path / "out", *own)["slip"]
    assert (slip["score"], slip["items"][0]["suspects"][0]["line"]) == (7.5, 3)
    guarded = "if __name__ == '__main__':\n    print('Sum:', eval(input()) + eval(input()))"
    assert (
        "sum.py:2"
        in find(check(write(tmp_path / "evals", {"sum.py": guarded}), *own), "work.rule")["message"]
    )


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ("cases: [{input: a}]", "no solution with a.py"),
        ("cases: [{input: a, ouptut: b}]", "Did you mean 'output'"),
        ("cases: [{input: a, expected: b}]", "is called `output`"),
        ("cases: [{output: a, pattern: b}]", "cannot have both"),
        ("cases: [{pattern: '('}]", "no regular expression"),
        ("cases: [none/*.in]", "no file matches"),
        ("cases: []", "there is no case"),
        ("cases: [{output: a}], tolerance: small", "such as 0.001"),
        ("cases: [{writes: {../a: b}}]", "within its own folder"),
    ],
)
def test_a_bad_case_is_refused(tmp_path, options, phrase):
    own = course(tmp_path, f"it: {{kind: program, main: a.py, points: 10, {options}}}", {})
    assert phrase in refusal("check", tmp_path, *own)


@pytest.mark.parametrize(("last", "same"), [("print(1)", True), ("print(2)", False)])
def test_hidden_failures_are_like_a_public_one_only_if_all_are(tmp_path, last, same):
    checks = """it: {kind: program, main: a.py, points: 5, cases: [{input: x, output: 1}]}
      more: {kind: program, main: a.py, points: 5, hidden: true,
             cases: [{input: x, output: 1}, {input: 7, output: 1}]}"""
    folder = write(tmp_path / "class", {"one/a.py": f"int(input())\n{last}"})
    grade(folder, tmp_path / "out", *course(tmp_path, checks, {}))
    assert ("in the same way as" in (tmp_path / "out/feedback/one.txt").read_text("utf-8")) == same


def test_a_misspelt_main_is_refused(tmp_path):
    check = "it: {kind: program, main: sums.py, points: 10, cases: [{input: [1, 2]}]}"
    own = course(tmp_path, check, {"solution/sum.py": SUM})
    assert "asks for sums.py, but the solution has sum.py" in refusal("check", tmp_path, *own)


def test_a_public_pattern_may_not_take_in_hidden_files(tmp_path):
    def with_patterns(public, hidden):
        checks = f"""it: {{kind: program, main: sum.py, points: 5, cases: ['{public}']}}
      more: {{kind: program, main: sum.py, points: 5, hidden: true, cases: ['{hidden}']}}"""
        files = {"solution/sum.py": SUM, "t/a.in": "1\n2\n", "t/secret/b.in": "3\n4\n"}
        return tmp_path / "solution", *course(tmp_path, checks, files)

    assert "b.in is matched by a hidden" in refusal(
        "check", *with_patterns("t/**/*.in", "t/secret")
    )
    assert check(*with_patterns("t", "t/**/*.in"))["score"] == 5


def test_a_starters_own_readme_leaves_the_instructions_beside_it(tmp_path):
    check = "it: {kind: program, main: sum.py, points: 10, cases: [{output: a}]}"
    own = course(tmp_path, check, {"starter/README.md": "Mine", "starter/sum.py": ""})
    assert "Start with its CHECKING.md" in run("init", tmp_path / "new", *own).stdout
    assert (tmp_path / "new/README.md").read_text() == "Mine"
    assert "maze-grader check" in (tmp_path / "new/CHECKING.md").read_text()


def test_a_solution_that_fails_gives_no_expected_output(tmp_path):
    own = course(
        tmp_path,
        "it: {kind: program, main: a.py, points: 10, cases: [{input: x}]}",
        {"solution/a.py": SUM},
    )
    assert "ValueError" in refusal("check", tmp_path, *own)
