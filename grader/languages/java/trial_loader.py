"""Loads a version of the work for a trial: with its steps counted, recorded, or with an edit."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace

from grader.languages.java.batches import Batch
from grader.languages.java.builds import Builder
from grader.languages.java.compiler import Build
from grader.languages.java.loader import JavaLoader
from grader.languages.java.tracing import recording
from grader.model.checks import Failure
from grader.model.code import CompileError
from grader.model.editing import Edit, Watch
from grader.model.faults import COMPILE_ERROR, Fault
from grader.model.language import Child
from grader.model.submission import Discovery
from grader.model.wire import encode_request

_FIRST_BATCH, _LARGEST_BATCH = 24, 96


class TrialLoader(JavaLoader):
    def __init__(
        self, original: JavaLoader, found: Discovery, steps: int, watch: Watch | None
    ) -> None:
        super().__init__(found, original.assignment, original.compiler)
        self.defined = original.defined  # since it takes over that one's child
        self.batch, self._edit = Batch(found.files, self.compiler), 0
        self._steps, self._watch = steps, watch
        build = self.batch.build if watch is None else self._build_recording
        self._builder = Builder(found, self.assignment, self.compiler, build)
        self.batch.new_names = self._builder.project.new_names
        self._with_courses: dict[
            object, tuple[list[CompileError], tuple[Build, list[str]] | None]
        ] = {}

    def with_edit(self, number: int) -> TrialLoader:
        """Return the loader of one of the batch's edits. All share one build."""
        loader = copy(self)
        loader._edit, loader.assignment = number, self.assignment.impatient
        return loader

    def introduce(self, child: Child) -> None:
        super().introduce(child)
        self.take_over(child)

    def take_over(self, child: Child) -> None:
        files, last_pass = (
            (list(self.found.files), self._watch.last_pass) if self._watch else (None, 0)
        )
        child.exchange(encode_request(".trial", self._steps, self._edit, files, last_pass))

    @property
    def skips_pauses(self) -> bool:
        return True  # a search would wait for the same ones hundreds of times

    def leaves_nothing(self, child: Child) -> bool:
        return True  # as far as a search can afford to care. A repair is confirmed elsewhere

    def compile_with(
        self, sources: Mapping[str, str], without: Collection[str], driver: int
    ) -> list[CompileError]:
        key = tuple(sources.items()), frozenset(without), driver
        if key not in self._with_courses:
            self._with_courses[key] = (
                super().compile_with(sources, without, driver),
                self._with_course,
            )
        errors, self._with_course = self._with_courses[key]
        return errors

    def load(self, child: Child, role: str, driver: int, seed: int, keep: int) -> None:
        super().load(child, role, driver, seed, keep)
        if self._edit in self.batch.broken:
            raise Failure("The edit does not compile.", COMPILE_ERROR, fault=True)

    def describe(self, fault: Fault, role: str, driver: int) -> Failure:
        if fault.type == "TrialStopped":
            kind, _, text = fault.text.partition(" ")
            if kind in self.wording:
                fault.kind, fault.type, fault.text = kind, "", text
        return super().describe(fault, role, driver)

    def _build_recording(
        self, roots: list[str], sources: Mapping[str, str], files: Mapping[str, str], driver: int
    ) -> Build:
        """Only the compiler knows for sure which variables have a value, so fewer are tried."""
        assert self._watch
        (watched, line), names = self._watch.line or ("", 0), tuple(self._watch.names)
        for wanted, is_wary in [(names, False), (names, True), ((), True)][0 if names else 2 :]:
            own = {
                file: recording(
                    sources[file], number, line if file == watched else 0, wanted, is_wary
                )
                for number, file in enumerate(self.found.files)
                if file in sources
            }
            if not (build := self.compiler.build(roots, {**sources, **own}, files, driver)).errors:
                break
        return build


def in_batches(
    original: JavaLoader, found: Discovery, edits: Sequence[Edit], steps: int
) -> Iterator[JavaLoader | None]:
    """Yield a loader for each edit. The first batches are small, since they often suffice."""
    start, size = 0, _FIRST_BATCH
    while some := edits[start : start + size]:
        shared = TrialLoader(original, found, steps, None)
        together = [shared.batch.add(number, edit) for number, edit in enumerate(some, 1)]
        for number, edit in enumerate(some, 1):
            if not together[number - 1]:
                edited = replace(found, files=edit.applied(found.files))
                alone = TrialLoader(original, edited, steps, None).with_edit(0)
                alone.cost_of_a_build = 50_000
                yield alone
            else:
                yield None if number in shared.batch.broken else shared.with_edit(number)
        start, size = start + size, min(2 * size, _LARGEST_BATCH)
