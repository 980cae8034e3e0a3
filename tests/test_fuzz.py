"""Whatever comes in, the result is data or a known error, never anything else."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT

from grader.languages.python.dumps import dump_frames
from grader.model.checks import Failure, Trace
from grader.model.errors import UsageError
from grader.model.faults import Fault
from grader.model.node import Node
from grader.model.yaml_file import parse_yaml
from grader.rubric.load import load_assignment
from grader.running.plan import make_plan
from grader.sandbox.messages import decode_line
from grader.tasks.mazes.catalogue import Mazes
from grader.tasks.mazes.dig_script import read_dug
from grader.tasks.mazes.drawings import read_drawing
from grader.views.figure import draw

WORDS = st.sampled_from(
    ["fault", "text", "frames", "fatal", "printed", "at", "exit", "call", "cell", "done"]
)
PLAIN = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | WORDS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=12,
)
DRAWING = (ROOT / "configs/mazes/example2.yaml").read_text()
FILE = Path("fuzz.yaml")


@st.composite
def damaged(draw_, text, alphabet):
    for _ in range(draw_(st.integers(1, 4))):
        at = draw_(st.integers(0, len(text)))
        text = (
            text[:at] + draw_(st.text(alphabet, max_size=3)) + text[at + draw_(st.integers(0, 3)) :]
        )
    return text


FRAMES = st.lists(
    st.tuples(st.text(max_size=3), st.integers(), st.text(max_size=3)).map(list) | PLAIN, max_size=3
)
EVENTS = st.fixed_dictionaries({"at": FRAMES}) | st.fixed_dictionaries(
    {
        "fault": st.just("exit") | WORDS,
        "type": WORDS,
        "text": WORDS,
        "frames": FRAMES,
        "fatal": st.booleans(),
    }
)


@pytest.mark.slow
def test_the_decoder():
    with_frames = []

    @settings(max_examples=1000)
    @given(st.binary() | (EVENTS | PLAIN).map(lambda data: json.dumps(data).encode()))
    def decode(line):
        with suppress(Fault):
            message = decode_line(line)
            frames = [] if isinstance(message, list) else message.get("frames") or message.get("at")
            assert all([type(part) for part in frame] == [str, int, str] for frame in frames or ())
            with_frames.extend([line] if frames else [])

    decode()
    assert any(b"fault" in line for line in with_frames)


NAMES = st.text(st.characters(exclude_categories=["C"], exclude_characters="\\"), max_size=20)


@given(st.lists(st.tuples(NAMES, st.integers(0, 10**9 - 1), st.just("f")), min_size=1), st.binary())
def test_a_stack_dump_gives_its_frames_whatever_follows(frames, junk):
    """It is written as `faulthandler` does: innermost first, and with names in ASCII."""
    lines = (f'  File "{file}", line {line} in {name}\n' for file, line, name in frames[::-1])
    dump = "".join(lines).encode("ascii", "backslashreplace") + b'  File "' + junk
    assert dump_frames(dump.decode("ascii", "replace")) == frames


@pytest.mark.parametrize(
    "line",
    [b"[" * 500_000, b"[" + b"9" * 500_000 + b"]", b'["\\\\", ' + b"[" * 9999, b"[1,2]"],
    ids=len,
)
def test_the_decoder_refuses_what_would_be_costly(line):
    with pytest.raises(Fault):
        decode_line(line)


@settings(max_examples=1000)
@given(
    damaged(DRAWING.partition("|\n")[2], "+-| \nSEGo#\t")
    | damaged("#####\n#S..#\n#.#E#\n#####", "#% .\nSEAB+-")
    | st.text(max_size=30)
)
def test_the_drawing_parser(text):
    with suppress(UsageError):
        maze = read_drawing(Node(text, FILE, 1), {})
        assert all(
            spot in maze.rooms[near].values()
            for spot in maze.rooms
            for near in maze.rooms[spot].values()
        )
        assert draw(maze.board) and maze.as_tiles()


@settings(max_examples=300)
@given(damaged("N N E (S) E S*2 exit W W", "NESW ()*,19x\n"))
def test_the_dig_parser(text):
    with suppress(UsageError):
        maze = read_dug(Node(text, FILE, 1))
        assert len(maze.distances) == len(maze.rooms)


@settings(max_examples=500)
@given(
    damaged(
        "a: [{generate: tree, size: 3x3, start: [junction]}, &b {dig: N exit}, *b]",
        ' :[]{},*&!|\n0-"x',
    )
)
def test_the_yaml_of_mazes(text):
    with suppress(UsageError):
        assert isinstance(Mazes(parse_yaml(text, FILE)).dump(True), dict)


def of_shape(shape):
    if isinstance(shape, list):
        return st.lists(of_shape(shape[0]), max_size=9)
    if isinstance(shape, tuple):
        return st.tuples(*map(of_shape, shape)).map(list)
    if isinstance(shape, set | frozenset):
        return st.one_of(*map(of_shape, sorted(shape, key=repr)))
    numbers = st.integers(-2, 3) | st.sampled_from([48, 113, 127, 10**15])
    cell = st.none() | st.lists(numbers, min_size=2, max_size=2)
    calls = st.sampled_from(["add", "remove_last", "open_neighbor", "unmark", "search", "x"])
    talk = st.fixed_dictionaries({"call": calls, "cell": cell}) | st.fixed_dictionaries(
        {"done": PLAIN | st.lists(st.lists(cell), min_size=2, max_size=2)}
    )
    known = {
        int: numbers,
        bool: st.booleans(),
        str: st.text(max_size=5),
        None: st.none(),
        dict: talk,
    }
    return st.just(shape) if isinstance(shape, str) else known.get(shape, PLAIN)


class Liar:
    """Gives any answer that has the right shape."""

    def __init__(self, data):
        self.data, self.memo, self.language = data, {}, "python"

    def ask(self, *_, expect=object):
        return self.data.draw(of_shape(expect))

    answer = ask

    def exchange(self, _):
        return self.data.draw(st.sampled_from("NESW") | PLAIN)

    def start(self, *_):
        pass

    close = start

    def take_printed(self):
        return []


PLANS = [make_plan(load_assignment(name), None) for name in ("maze-pset", "path-lab")]
CASES = [(planned.check.kind, planned.cases[0]) for plan in PLANS for planned in plan.checks]


@pytest.mark.slow
@settings(max_examples=1000)
@given(st.sampled_from(CASES), st.data())
def test_no_forged_answer_breaks_a_check(pair, data):
    kind, case = pair
    trace = Trace()
    with suppress(Failure):
        kind.judge(case, Liar(data), trace)
    if board := trace.board or case.board:
        assert draw(board, trace.walk, trace.wrong if trace.walk else None)
