"""The check kind `rules`, on Java."""

import pytest
from support import course, find, grade, refusal, write

pytestmark = pytest.mark.usefixtures("jdk")
PLAIN = "return xs.size();"


def work(body, more="", imports=""):
    """Return a class whose method has this body on line 3. What is `more` is on line 5."""
    return f"import java.util.*; {imports}\nclass Work {{ static int f(List<Integer> xs) {{\n{body}\n}}\n{more} }}"


# A rule, then each program with the line that breaks it: None if it is kept, 0 if no one line does
CASES = {
    "forbid_imports: [java.util.stream, java.util.TreeSet, ArrayDeque]": [
        (work(f'String s = "java.util.TreeSet"; // new ArrayDeque<>()\n{PLAIN}'), None),
        (work(PLAIN, imports="import java.util.stream.Stream;"), 1),
        (work("return new TreeSet<>(xs).size();"), 3),
        (work("return new java.util.ArrayDeque<>(xs).size();"), 3),
        (work("return (int) xs.stream().count();"), 3),
        (work("return new ArrayDeque().hashCode();", "static class ArrayDeque {}"), None),
        (work("throw new UnsupportedOperationException();"), 2),
        (work("return 0;"), 2),
        (work("return xs.size()"), 3),
    ],
    "forbid_calls: [sort, Math.max, System.out.println, List.contains]": [
        (work("return Integer.max(1, xs.size());"), None),
        (work(f"Collections.sort(xs); {PLAIN}"), 3),
        (work(f"xs.sort(null); {PLAIN}"), 3),
        (work(f"sort(xs); {PLAIN}", "static void sort(List<Integer> xs) { xs.clear(); }"), None),
        (work("return max(1, 2);", imports="import static java.lang.Math.*;"), 3),
        (work("return xs.stream().reduce(0, Math::max);"), 3),
        (work("return new ArrayList<>(xs).contains(1) ? 1 : 0;"), 3),
        (work('return "ab".contains("a") ? 1 : 0;'), None),
        (work("return g();", "static int g() { System.out.println(); return 1; }"), 5),
        (work(PLAIN, "public static void main(String[] a) { System.out.println(f(null)); }"), None),
    ],
    "require_calls: [Collections.reverse]": [
        (work(PLAIN), 0),
        (work(f"g(xs); {PLAIN}", "static void g(List<?> xs) { Collections.reverse(xs); }"), None),
        (work(PLAIN, "static void unused(List<?> xs) { Collections.reverse(xs); }"), 0),
    ],
    "recursion: true": [
        (work(PLAIN, "static int unused(int n) { return unused(n); }"), 0),
        (work("return f(xs, 0);", "static int f(List<Integer> xs, int at) { return xs.get(at); }"), 0),
        (work("return f(xs, 0);", "static int f(List<Integer> xs, int at) { return f(xs, at + 1); }"), None),
    ],
    "recursion: false": [
        (work("return new Work().size();", "List<Integer> items; int size() { return items.size(); }"), None),
        (work("return new Work().size();", "Work next; int size() { return 1 + next.size(); }"), 5),
        (work("return g(xs);", "static int g(List<Integer> xs) { return f(xs); }"), 3),
        (work("return new B().g();", "static class A { int g() { return hashCode(); } } static class B extends A { int g() { return super.g(); } }"), None),
        (work("return new Sum().value();", "interface Tree { int value(); } static class Sum implements Tree { Tree left; public int value() { return left.value(); } }"), 5),
        (work("return new Work().toString().length();", 'Work next; public String toString() { return "a" + next; }'), 5),
    ],
}  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("rule", CASES)
def test_a_rule_reads_names_as_the_compiler_does(tmp_path, rule):
    top = "language: java\nroles: {work: {class: Work, methods: f}}"
    assignment = course(tmp_path, f"rule: {{kind: rules, {rule}, points: 10}}", {}, top)
    works = {f"{at:02}/Work.java": code for at, (code, _) in enumerate(CASES[rule])}
    results = grade(write(tmp_path / "class", works), tmp_path / "out", *assignment)
    for (code, line), result in zip(CASES[rule], results.values(), strict=True):
        assert result["score"] == (10 if line is None else 0), code
        assert not line or f"Work.java:{line}:" in find(result, "work.rule")["message"], code


@pytest.mark.each_jdk
def test_a_programs_main_and_its_helpers_are_held_to_the_rules(tmp_path):
    assignment = course(
        tmp_path, "rule: {kind: rules, forbid_calls: Math.abs, points: 10}", {}, "language: java"
    )
    main = "class Main {{ public static void main(String[] a) {{ System.out.print({}); }} }}".format
    works = {
        "keeps/Main.java": main("1"),
        "main/Main.java": main("Math.abs(1)"),
        "helper/Main.java": main("Tools.ONE"),
        "helper/Tools.java": "class Tools { static int ONE = Math.abs(1); }",
    }
    results = grade(write(tmp_path / "class", works), tmp_path / "out", *assignment)
    assert {name: one["score"] for name, one in results.items()} == {
        "keeps": 10,
        "main": 0,
        "helper": 0,
    }


def test_a_rule_that_could_never_match_is_refused(tmp_path):
    own = course(
        tmp_path, "it: {kind: rules, forbid_calls: [list.sort], points: 10}", {}, "language: java"
    )
    assert "'list' is no class" in refusal("check", tmp_path, *own)
