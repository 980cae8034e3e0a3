"""Makes the classes to be timed, and writes a rubric's cases down for the rivals."""

import json
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from grader.rubric.load import load_assignment
from grader.running.plan import make_plan

ROOT = Path(__file__).resolve().parent.parent
SEED = "benchmark"
RIGHT = [
    *("textbook", "ties-west-first", "first-heading-south", "marks-at-junctions"),
    *("marks-on-passage-ends", "untried-doors-and-stack", "heading-from-last-room"),
]
# Of 20: 11 right, 8 wrong and one that loops.
MIXED = [
    *RIGHT,
    *RIGHT[:4],
    *("least-visited-room", "never-turns-back", "depth-first-search", "right-hand"),
    *("dig-opens-one-side", "marks-in-class-attribute", "syntax-error", "random-walk"),
    "endless-loop",
]


def make_class(folder: Path, samples: list[str], size: int, assignment: str = "maze-pset") -> Path:
    """Write copies of the samples in which every file differs, so that no cache can help."""
    for number, sample in enumerate(islice(cycle(samples), size)):
        own = folder / f"student-{number:05}"
        own.mkdir(parents=True)
        for file in (ROOT / "submissions" / assignment / sample).rglob("*.*"):
            code = file.read_text("utf-8")
            mark = (
                f"class {file.stem}{number} {{}}"
                if file.suffix == ".java"
                else f"STUDENT = {number}"
            )
            (own / file.name).write_text(f"{code}\n\n{mark}\n", "utf-8")
    return folder


def write_cases(path: Path, hidden: bool) -> Path:
    """Write the mazes and checks that the grader itself would use."""
    plan = make_plan(load_assignment("maze-pset"), SEED if hidden else None)
    mazes, checks = {}, []
    for _, check, cases, _ in plan.checks:
        kind: Any = check.kind
        listed = []
        for case in cases:
            entry: dict[str, Any] = {"name": case.name, "data": None}
            if hasattr(kind, "caps"):
                caps = kind.caps(case.data) if callable(kind.caps) else kind.caps
                entry["caps"] = caps.moves, caps.bumps, caps.stop_at_home
                rooms = [(*spot, "".join(doors)) for spot, doors in case.data.rooms.items()]
                mazes[case.name] = {"rooms": rooms, "exit": case.data.exit}
            elif kind.aspect != "examples":
                entry["data"] = case.data
            listed.append(entry)
        options = {
            name: getattr(kind, name, None) for name in ("aspect", "algorithm", "limit", "lead")
        }
        role = plan.assignment.roles[kind.role].name
        checks.append(
            {"kind": type(kind).__name__, "role": role, "points": check.points, "cases": listed}
            | options
        )
    path.write_text(json.dumps([mazes, checks]))
    return path
