"""Variations of a program's cases."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from grader.checks.program.cases import Spec
from grader.checks.program.terminal import Run
from grader.checks.suites.variations import Call, vary

_MOST_CASES, _MOST_VARIED, _LONGEST_INPUT = 50, 20, 1000


def varied(specs: list[Spec], source: str, files: Iterable[str]) -> Iterator[tuple[Spec, Spec]]:
    """Yield cases, each with a variation that does not yet say what is expected."""
    specs = [spec for spec in specs if spec.pattern is None and len(spec.input) < _LONGEST_INPUT]
    names = [repr(word) for path in files for word in re.findall(r"[^\W\d_]+", path)]
    scripts = [[_call(spec)] for spec in specs[:_MOST_CASES]]
    for number, [[typed, *numbers]] in vary(scripts, [source, *names], _MOST_VARIED):
        spec = specs[number]
        args = [new or own for own, new in zip(spec.args, numbers, strict=True)]
        writes = dict.fromkeys(spec.writes)
        yield spec, replace(spec, input=typed, args=args, outputs=None, writes=writes)


def ends_well(run: Run, spec: Spec) -> bool:
    """Return whether the solution has taken a varied input as it takes a proper one."""
    read = "".join(text for sort, text in run.pieces if sort == "input")
    ended = not run.fault and run.status == (spec.status or 0)
    return ended and read.split() == spec.input.split() and None not in run.files.values()


def _call(spec: Spec) -> Call:
    """Of the arguments only numbers are varied, since the others name options and files."""
    numbers = [word if re.fullmatch(r"-?[\d.]+", word) else None for word in spec.args]
    return Call(repr([word for word in spec.args if word not in numbers]), [spec.input, *numbers])
