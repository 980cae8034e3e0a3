"""Finds each role in Java files: by name, then by near name, then by base class."""

from itertools import product

from grader.languages.casting import cast_roles, why_no_source
from grader.languages.java.project import Project
from grader.languages.matching import Definition, Matcher
from grader.model.assignment import Assignment
from grader.model.submission import Discovery, Place, Role, Submission


def discover(submission: Submission, assignment: Assignment) -> Discovery:
    """Return where each role is played. A method may be in their copy of the role's base."""
    found, project = Discovery(dict(submission.files)), Project(submission.files, assignment.given)
    roles = list(assignment.roles.values())
    in_base = {role.id: project.written_in_base(role) for role in roles}
    defined = []
    for path, type in project.types():
        place = Place(path, type.name, type.line, project.packages[path])
        methods = {name: method.written for name, method in type.methods.items()}
        if type.name in project.given and path in project.copy_files:
            if project.copies[type.name] != path:
                continue
            methods = {
                m: True for role in roles if role.base == type.name for m in in_base[role.id]
            }
        defined.append(Definition(place, False, type.bases, methods, code=type.code))
    cast_roles(roles, Matcher(defined, roles, set(), submission.ages), found)
    for role in roles:
        if role.id in found.places:
            continue
        if in_base[role.id]:
            found.places[role.id] = next(d.place for d in defined if d.place.name == role.base)
        else:
            found.missing[role.id] = (
                why_no_source(submission, "Java", ".java")
                or f"No class {role.name} was found. Declare it at the top level of a .java file."
            )
    for role in roles:
        if role.id in found.places and (method := _method_of(role, found.places[role.id], project)):
            found.methods[role.id] = method
    if submission.files and not found.places:
        found.flags.append("nothing-found")
    return found


def _method_of(role: Role, place: Place, project: Project) -> Place | None:
    """Return where the role's first method is written: in its class, or else in their base."""
    owners = [(place.file, place.name)]
    if role.base and project.written_in_base(role):
        owners.append((project.copies[role.base], role.base))
    for (file, owner), name in product(owners, role.methods):
        if method := project.type(file, owner).methods.get(name):
            return Place(file, name, method.first, last_line=method.last)
    return None
