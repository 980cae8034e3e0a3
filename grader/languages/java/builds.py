"""Decides what to compile for a role: only what it needs, with our given files if they do."""

import base64
import re
from collections.abc import Callable, Iterable, Mapping
from itertools import combinations
from typing import NamedTuple

from grader.languages.java.compiler import Build, Compiler
from grader.languages.java.project import Project, full_name
from grader.languages.java.stand_ins import hooks, skeletons_in
from grader.languages.java.syntax import METHODS, TYPES, Change, around, outline, replacing
from grader.languages.matching import is_near
from grader.model.assignment import Assignment
from grader.model.code import CompileError
from grader.model.submission import Discovery, Place, Role

# A driver may hold the body of a subclass for each base class: SUBCLASS_OF_Maze = """...""";
_SUBCLASS = r'SUBCLASS_OF_{}\s*=\s*"""(.*?)"""'
_NO_PACKAGE = "compiler.err.doesnt.exist"
BuildFunction = Callable[[list[str], Mapping[str, str], Mapping[str, str], int], Build]


class Recipe(NamedTuple):
    """One way to build a role."""

    place: Place  # the class to make
    copies: tuple[str, ...]  # the given classes for which the student's own file is used
    base: str | None
    skeletons: tuple[str, ...] = ()  # other roles, whose classes are the driver's

    def is_like(self, other: "Recipe") -> bool:
        """Return whether one build can serve both."""
        return (self.copies, self.skeletons) == (other.copies, other.skeletons)


class Builder:
    def __init__(
        self,
        found: Discovery,
        assignment: Assignment,
        compiler: Compiler,
        build: BuildFunction | None = None,
    ) -> None:
        """`build` compiles in place of the compiler's own, as when steps are to be counted."""
        self._build_files = build or compiler.build
        self.project = Project(found.files, assignment.given, found.pardons)
        self.missing_imports: dict[tuple[str, int], str] = {}  # (file, line) -> what it imports
        self.roles, self._compiler = assignment.roles, compiler
        renamed = {one.role: Place(one.file, one.near, 1) for one in found.pardons if one.role}
        self.places = found.places | renamed
        self._builds: dict[tuple[tuple[Recipe, ...], int], Build] = {}

    def build(self, role: str, driver: int) -> tuple[str, Build]:
        """Return the name of the role's class with its build: the one with the fewest errors."""
        recipes = self._recipes(self.roles[role], driver)
        # Most work compiles, and roles that are built alike cost less to build together.
        together = [role] if self.roles[role].module else self.places
        firsts = (self._recipes(self.roles[other], driver)[0] for other in together)
        alike = tuple(dict.fromkeys(one for one in firsts if one.is_like(recipes[0])))
        whole = self._build(alike, driver)
        if not whole.errors:
            return self._used_by(recipes[0].place, whole)
        failed = []
        for recipe in recipes:
            failed.append(build := self._build((recipe,), driver))
            if not build.errors:
                return self._used_by(recipe.place, build)
        # For a function, an error in another role's class is not what stopped the last recipe.
        file = recipes[0].place.file if recipes[0].place.owner else None
        return "", min(failed, key=lambda build: (build.errors[0].file != file, len(build.errors)))

    def _used_by(self, place: Place, build: Build) -> tuple[str, Build]:
        """Return a class's name, and only those classes of the build that it can come to use."""
        name, classes = self._name(place), build.classes
        used = [own for own in (name, f"{name}StandIn") if own in classes]
        for user in used:
            code = base64.b64decode(classes[user][1])
            used += [c for c in classes if c not in used and c.replace(".", "/").encode() in code]
        target = f"{name}#{place.name}" if place.owner else name
        return target, Build({own: classes[own] for own in used}, [])

    def _name(self, place: Place) -> str:
        return self.project.class_name(place.file, place.owner or place.name)

    def _recipes(self, role: Role, driver: int) -> list[Recipe]:
        """Only a role that extends a given class may use the student's copy of the package."""
        project, place, base = self.project, self.places[role.id], role.base
        ours = Recipe(place, (), base)
        if role.function:
            return [ours._replace(skeletons=some) for some in self._skeletons_for(place, driver)]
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

    def _skeletons_for(self, place: Place, driver: int) -> list[tuple[str, ...]]:
        """Return each choice of roles to be the driver's, the fewest first. The missing must be."""
        skeletons = skeletons_in(self._compiler.drivers[driver])
        roles = [r for r in skeletons if r in self.roles and not self.roles[r].function]
        missing = tuple(role for role in roles if role not in self.places)
        apart = [r for r in roles if r in self.places and self.places[r].file != place.file]
        return [(*missing, *some) for n in range(len(apart) + 1) for some in combinations(apart, n)]

    def _build(self, recipes: tuple[Recipe, ...], driver: int) -> Build:
        if (recipes, driver) not in self._builds:
            self._builds[recipes, driver] = self._compile(recipes, driver)
        return self._builds[recipes, driver]

    def _compile(self, recipes: tuple[Recipe, ...], driver: int) -> Build:
        roots = list(dict.fromkeys(recipe.place.file for recipe in recipes))
        files = self.project.file_of_class(roots, recipes[0].copies, self._compiler.library_classes)
        sources = {path: self.project.source(path) for path in {*roots, *files.values()}}
        self._add_stand_ins(recipes[0], sources, files, driver)
        subclasses = {}
        for place, _, base, _ in recipes:
            if body := re.search(_SUBCLASS.format(base), self._compiler.drivers[driver], re.DOTALL):
                package = self.project.packages[place.file]
                heading = f"package {package}; " if package else ""
                heading += f"class {place.name}StandIn extends {place.name}"
                subclasses[f"<driver's {self._name(place)}>"] = f"{heading} {{{body[1]}}}"
                sources[place.file] = _without_finals(sources[place.file])
        build = self.attempt([*roots, *subclasses], sources | subclasses, files, driver)
        if build.errors and all(error.file in subclasses for error in build.errors):
            build = self.attempt(roots, sources, files, driver)
        return build._replace(errors=[one for one in build.errors if one.file not in subclasses])

    def _add_stand_ins(
        self, recipe: Recipe, sources: dict[str, str], files: dict[str, str], driver: int
    ) -> None:
        """Put the driver's skeletons in place of the recipe's classes, and hooks in the others."""
        for role, skeleton in skeletons_in(self._compiler.drivers[driver]).items():
            place, name = self.places.get(role), outline(skeleton).types[0].name
            if role in recipe.skeletons:
                package = self.project.packages[(place or recipe.place).file]
                own = place.name if place else name
                place = Place(f"<driver's {role}>", own, 1)
                heading = f"package {package}; " if package else ""
                sources[place.file] = heading + re.sub(rf"\b{name}\b", own, skeleton)
                files[full_name(package, own)] = place.file
            if place and place.file in sources:
                found = outline(sources[place.file])
                types = (one for one in found.types if one.name == (place.owner or place.name))
                function = place.name if place.owner else ""
                for type in types:
                    sources[place.file] = found.edited(hooks(role, skeleton, found, type, function))

    def attempt(
        self, roots: list[str], sources: dict[str, str], files: Mapping[str, str], driver: int
    ) -> Build:
        """Compile. As in Python, an import that nothing uses costs nothing."""
        build = self._build_files(roots, sources, files, driver)
        if not (absent := self._absent_imports(build.errors, sources)):
            return build
        self.missing_imports |= absent
        blanked = {
            file: outline(sources[file]).edited(_imports_on(sources[file], absent, file))
            for file, _ in absent
        }
        second = self._build_files(roots, sources | blanked, files, driver)
        if not any(error.file in self.project.files for error in second.errors):
            return second
        build.errors.sort(key=lambda error: (error.file, error.line) not in absent)
        return build

    def _absent_imports(
        self, errors: list[CompileError], sources: Mapping[str, str]
    ) -> dict[tuple[str, int], str]:
        """Return the imports of packages that are neither here nor misspellings of one that is."""
        absent = {}
        known = {*self.project.packages.values(), *self.project.given_packages} - {""}
        for error in errors:
            if error.code == _NO_PACKAGE and error.file in self.project.files:
                found = outline(sources[error.file])
                at = list(around(found.at(error.position)))
                for one in (one for one in found.imports if one.node in at):
                    package = one.name if one.starred else one.name.rpartition(".")[0]
                    if not (package.startswith("java.") or any(is_near(package, p) for p in known)):
                        absent[error.file, error.line] = package
        return absent


def _imports_on(source: str, absent: Mapping[tuple[str, int], str], file: str) -> Iterable[Change]:
    found = outline(source)
    for one in found.imports:
        package = absent.get((file, found.line(one.node.start_byte)))
        if package and one.name.startswith(package):
            yield replacing(one.node)


def _without_finals(source: str) -> str:
    """Return the source with no class or method that cannot be extended."""
    found = outline(source)
    owners = ((node, node.parent and node.parent.parent) for node in found.nodes("final"))
    return found.edited(
        replacing(node) for node, owner in owners if owner and owner.type in (*TYPES, *METHODS)
    )
