"""Finds each role in Java files: by name, then by near name, then by base class."""

from dataclasses import replace
from itertools import product

from grader.languages.casting import cast_roles, why_no_source
from grader.languages.java.project import Project, full_name, is_test
from grader.languages.java.syntax import has_modifier
from grader.languages.matching import Definition, Matcher
from grader.model.assignment import Assignment
from grader.model.calling import Caller
from grader.model.submission import Discovery, Pardon, Place, Role, Submission
from grader.model.text import one_line


def discover(submission: Submission, assignment: Assignment) -> Discovery:
    """Return where each role is played. A method may be in their copy of the role's base."""
    found = Discovery(dict(submission.files), data=submission.data)
    project = Project(submission.files, assignment.given)
    roles = [_as_in_java(role, project) for role in assignment.roles.values() if not role.module]
    in_base = {role.id: project.written_in_base(role) for role in roles}
    defined = _classes(project, roles, in_base)
    functions = _static_methods(project) if any(role.function for role in roles) else []
    cast_roles(roles, Matcher(defined + functions, roles, set(), submission.ages), found)
    for role in roles:
        if role.id not in found.places and in_base[role.id]:
            found.places[role.id] = next(d.place for d in defined if d.place.name == role.base)
        if role.id in found.places and (method := _method_of(role, found.places[role.id], project)):
            found.methods[role.id] = method
    modules = [role for role in assignment.roles.values() if role.module]
    own = [one for one in defined if one.place.file not in project.copy_files] if modules else []
    for role in modules:
        _cast_class(role, modules, own, found, submission.ages, assignment.forgive)
    for role in [role for role in (*roles, *modules) if role.id not in found.places]:
        found.missing[role.id] = why_no_source(submission, "Java", ".java") or _how_to_write(role)
    if submission.files and assignment.roles and not (found.places or found.misnamed):
        found.flags.append("nothing-found")
    return found


def _as_in_java(role: Role, project: Project) -> Role:
    """A rubric for both languages may ask for `find_fake`, which here is `findFake`."""
    if not role.function or any(role.name in type.methods for _, type in project.types):
        return role
    return replace(role, name=Caller.in_camel_case(role.name))


def _classes(
    project: Project, roles: list[Role], in_base: dict[str, list[str]]
) -> list[Definition]:
    defined = []
    for path, type in project.types:
        place = Place(path, type.name, type.line, project.packages[path])
        methods = {name: method.written for name, method in type.methods.items()}
        if type.name in project.given and path in project.copy_files:
            if project.copies[type.name] != path:
                continue
            methods = {
                m: True for role in roles if role.base == type.name for m in in_base[role.id]
            }
        defined.append(Definition(place, False, type.bases, methods, code=type.code))
    return defined


def _static_methods(project: Project) -> list[Definition]:
    """A method that lacks `static` counts too, so that the student is told of that."""
    defined = [
        (Place(path, name, one.first, project.packages[path], one.last, type.name), one)
        for path, type in project.types
        for name, one in type.methods.items()
        if path not in project.copy_files and name != type.name
    ]
    statics = {place.name for place, one in defined if has_modifier(one.node, "static")}
    return [
        Definition(place, True, written=one.written, code=str(one.node.text))
        for place, one in defined
        if has_modifier(one.node, "static") or place.name not in statics
    ]


def _cast_class(
    role: Role,
    modules: list[Role],
    defined: list[Definition],
    found: Discovery,
    ages: dict[str, int],
    forgive: bool,
) -> None:
    """Record the class that tests or a command name, or else one that is only misnamed.

    A program may be in any package, but tests need their class in the right one.
    """
    package, name = _split(role)
    same_name = [one for one in defined if one.place.name == name]
    exact = [one for one in same_name if one.place.package == package]
    asked_for = {_split(other)[1] for other in modules}
    others = [
        one
        for one in defined
        if one.place.name not in asked_for and not is_test("", found.files[one.place.file])
    ]
    candidates = [
        replace(one, written=not one.methods or any(one.methods.values()))
        for one in exact or same_name or others
    ]
    has_main = ("main",) if role.script and not same_name and len(asked_for) == 1 else ()
    wanted, chosen = Role(role.id, name, False, None, has_main, ()), Discovery(found.files)
    if not cast_roles([wanted], Matcher(candidates, [wanted], set(), ages), chosen):
        return
    place = chosen.places[role.id]
    new = full_name(place.package if role.script else package, name)
    if new == (old := full_name(place.package, place.name)):
        found.places[role.id] = place
        found.notes += chosen.notes
        found.flags += [flag for flag in chosen.flags if flag != "several-works"]
        found.stubs += chosen.stubs
    elif forgive:
        note = f"Your class {one_line(old)} was graded as {new}."
        found.misnamed[role.id] = [
            Pardon("rename", place.file, new, role.id, near=place.name, note=note)
        ]


def _split(role: Role) -> tuple[str, str]:
    """Return the package and the simple name of the class that is asked for."""
    package, _, name = role.name.removesuffix(".java").rpartition("/")[2].rpartition(".")
    return package, name


def _how_to_write(role: Role) -> str:
    if role.function:
        return f"No method {role.name} was found. Write it as a static method of a class."
    package, name = _split(role)
    where = f" in the package {package}" if package else ""
    return f"No class {name} was found{where}. Declare it at the top level of a .java file."


def _method_of(role: Role, place: Place, project: Project) -> Place | None:
    """Return where the role's one method is written: in its class, or else in their base."""
    if role.function or len(role.methods) > 1:
        return place if role.function else None
    owners = [(place.file, place.name)]
    if role.base and project.written_in_base(role):
        owners.append((project.copies[role.base], role.base))
    for (file, owner), name in product(owners, role.methods):
        if method := project.type(file, owner).methods.get(name):
            return Place(file, name, method.first, last_line=method.last)
    return None
