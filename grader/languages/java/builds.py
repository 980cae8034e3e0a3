"""Decides what to compile for a role: only what it needs, with our given files if they do."""

import base64
import re
from typing import NamedTuple

from grader.languages.java.compiler import Build, CompileError, Compiler
from grader.languages.java.project import Project, full_name
from grader.languages.java.syntax import outline
from grader.languages.matching import is_near
from grader.model.assignment import Assignment
from grader.model.submission import Discovery, Place, Role

# A driver may hold the body of a subclass for each base class: SUBCLASS_OF_Maze = """...""";
_SUBCLASS = r'SUBCLASS_OF_{}\s*=\s*"""(.*?)"""'
_FINAL = re.compile(r"\bfinal\b(?=[\w\s<>\[\],.?]{0,200}\(|[\w\s]{0,50}\bclass\b)")
_IMPORT = re.compile(r"\bimport\s+(?:static\s+)?([\w.]+)\.[\w*]+\s*;")
_NO_PACKAGE = "compiler.err.doesnt.exist"


class Recipe(NamedTuple):
    """One way to build a role."""

    place: Place  # the class to make
    copies: tuple[str, ...]  # the given classes for which the student's own file is used
    base: str | None


class Builder:
    def __init__(self, found: Discovery, assignment: Assignment, compiler: Compiler) -> None:
        self.project = Project(found.files, assignment.given)
        self.missing_imports: dict[tuple[str, int], str] = {}  # (file, line) -> what it imports
        self._found, self._roles, self._compiler = found, assignment.roles, compiler
        self._builds: dict[tuple[tuple[Recipe, ...], int], Build] = {}

    def build(self, role: str, driver: int) -> tuple[str, Build]:
        """Return the name of the role's class with its build: the one with the fewest errors."""
        recipes = self._recipes(self._roles[role])
        # Most work compiles, and roles that are built alike cost less to build together.
        firsts = (self._recipes(self._roles[other])[0] for other in self._found.places)
        alike = tuple(dict.fromkeys(r for r in firsts if r.copies == recipes[0].copies))
        whole = self._build(alike, driver)
        if not whole.errors:
            return self._used_by(recipes[0].place, whole)
        failed = []
        for recipe in recipes:
            failed.append(build := self._build((recipe,), driver))
            if not build.errors:
                return self._used_by(recipe.place, build)
        return "", min(failed, key=lambda build: len(build.errors))

    def _used_by(self, place: Place, build: Build) -> tuple[str, Build]:
        """Return a class's name, and only those classes of the build that it can come to use."""
        name, classes = self._name(place), build.classes
        used = [own for own in (name, f"{name}StandIn") if own in classes]
        for user in used:
            code = base64.b64decode(classes[user][1])
            used += [c for c in classes if c not in used and c.replace(".", "/").encode() in code]
        return name, Build({own: classes[own] for own in used}, [])

    def _name(self, place: Place) -> str:
        return full_name(self.project.packages[place.file], place.name)

    def _recipes(self, role: Role) -> list[Recipe]:
        """Only a role that extends a given class may use the student's copy of the package."""
        project, place, base = self.project, self._found.places[role.id], role.base
        ours = Recipe(place, (), base)
        if not base or base not in project.copies or project.given[base].sort != "class":
            return [ours]
        theirs = [Recipe(place, copies, base) for copies in ((base,), tuple(project.copies))]
        if not (in_base := project.written_in_base(role)):
            return [ours, *theirs]
        if place.name != base and set(in_base) & set(project.type(place.file, place.name).methods):
            return [*theirs, ours]
        # The subclass adds nothing to this role, so it may be left out if it is broken.
        file = project.copies[base]
        alone = Place(file, base, project.type(file, base).line, project.packages[file])
        return [*theirs, *(recipe._replace(place=alone) for recipe in theirs)]

    def _build(self, recipes: tuple[Recipe, ...], driver: int) -> Build:
        if (recipes, driver) not in self._builds:
            self._builds[recipes, driver] = self._compile(recipes, driver)
        return self._builds[recipes, driver]

    def _compile(self, recipes: tuple[Recipe, ...], driver: int) -> Build:
        roots = list(dict.fromkeys(recipe.place.file for recipe in recipes))
        files = self.project.file_of_class(roots, recipes[0].copies)
        sources = {path: self.project.source(path) for path in {*roots, *files.values()}}
        subclasses = {}
        for place, _, base in recipes:
            if body := re.search(_SUBCLASS.format(base), self._compiler.drivers[driver], re.DOTALL):
                package = self.project.packages[place.file]
                heading = f"package {package}; " * bool(package)
                heading += f"class {place.name}StandIn extends {place.name}"
                subclasses[f"<driver's {self._name(place)}>"] = f"{heading} {{{body[1]}}}"
                sources[place.file] = _blanked(sources[place.file], _FINAL)

        def attempt() -> Build:
            return self._compiler.build([*roots, *subclasses], sources | subclasses, files, driver)

        build = attempt()
        if absent := self._absent_imports(build.errors):
            # As in Python, an import that nothing uses costs nothing.
            self.missing_imports |= absent
            for file, line in absent:
                lines = sources[file].split("\n")
                lines[line - 1] = _blanked(lines[line - 1], _IMPORT)
                sources[file] = "\n".join(lines)
            second = attempt()
            build = build if any(error.file in sources for error in second.errors) else second
        if build.errors and all(error.file in subclasses for error in build.errors):
            subclasses.clear()
            build = attempt()
        errors = [error for error in build.errors if error.file not in subclasses]
        errors.sort(key=lambda error: (error.file, error.line) not in absent)
        return Build(build.classes, errors)

    def _absent_imports(self, errors: list[CompileError]) -> dict[tuple[str, int], str]:
        """Return the imports of packages that are neither here nor misspellings of one that is."""
        absent = {}
        known = {*self.project.packages.values(), *self.project.given_packages}
        for file, line, code, _ in errors:
            if code == _NO_PACKAGE and file in self._found.files and line > 0:
                found = _IMPORT.search(outline(self._found.files[file]).code.split("\n")[line - 1])
                if (
                    found
                    and not found[1].startswith("java.")
                    and not any(is_near(found[1], p) for p in known if p)
                ):
                    absent[file, line] = found[1]
        return absent


def _blanked(source: str, pattern: re.Pattern[str]) -> str:
    """Return the source with spaces wherever its code, not a comment or string, matches."""
    for found in pattern.finditer(outline(source).code):
        source = source[: found.start()] + " " * len(found[0]) + source[found.end() :]
    return source
