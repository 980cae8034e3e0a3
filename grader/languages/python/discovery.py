"""Finds each role in Python files: by name, then by near name, then by base class."""

import ast
import posixpath
import re
import sys

from grader.languages.casting import cast_roles, why_no_source
from grader.languages.matching import Definition, Matcher
from grader.languages.python import given_copy
from grader.languages.python.definitions import definitions, imports, parse
from grader.languages.python.modules import cast_module, path_of
from grader.languages.python.newer import needs_newer_python
from grader.languages.python.sources import cells_passed_over
from grader.model.assignment import Assignment
from grader.model.files import DATA
from grader.model.flags import Flag
from grader.model.submission import Discovery, Role, Submission, is_notebook
from grader.model.text import one_line

# Characters of Python: past the first, a file that nothing needs is dropped unless it is small.
_ALWAYS_PARSED, _SMALL, _MOST_PARSED = 64 * 1024, 500, 512 * 1024


def discover(submission: Submission, assignment: Assignment) -> Discovery:
    """Return where each role is played."""
    found = Discovery({}, data=submission.data)
    added: list[Definition] = []  # to the student's copy of the given package
    for path, source in submission.files.items():
        original = given_copy.original_of(path, source, assignment)
        if original is None:
            found.files[path] = source
        elif given_copy.differs(source, assignment.given[original]):
            found.flags.append(Flag("changed-given", f"{one_line(path)} was not used."))
            found.notes.append(
                f"{one_line(path)} differs from the file that you were given. "
                "Your copy was not used; keep your own code in your own files."
            )
            added += _additions(path, source, assignment.given[original])
    _drop_bulk(submission, found, assignment)
    defined: list[Definition] = []
    for path, source in found.files.items():
        if tree := parse(source):
            found.trees[path] = tree
        defined += definitions(path, source, tree)
        broken = cells_passed_over(source)[:5] if is_notebook(source) else []
        found.notes += [
            f"{one_line(cell)} is not valid Python, and was passed over." for cell in broken
        ]
    found.imports = sorted({name for tree in found.trees.values() for name, _ in imports(tree)})
    imported_by_tests = (one for one in assignment.roles.values() if one.module and not one.script)
    asked_for = {role.name.partition(".")[0] for role in imported_by_tests}
    found.shadows = sorted({*_shadows(found), *(asked_for & sys.stdlib_module_names)})
    imported = {name.rpartition(".")[2] for name in found.imports}
    roles = [role for role in assignment.roles.values() if not role.module]
    chosen = cast_roles(roles, Matcher(defined, roles, imported, submission.ages), found)
    for role in roles:
        misplaced = _misplaced(role, added)
        if role.id not in chosen:
            found.missing[role.id] = misplaced or _why_missing(role, submission, found, assignment)
        elif misplaced and chosen[role.id].rank.is_stub:
            found.missing_methods[role.id] = misplaced
    scripts = [role for role in assignment.roles.values() if role.script]
    for role in (role for role in assignment.roles.values() if role.module):
        cast_module(role, scripts, defined, found, submission.ages, assignment.forgive)
        if role.id not in found.places:
            reason = why_no_source(submission, "Python", ".py")
            file = f"{path_of(role)}.py"
            found.missing[role.id] = reason or f"No file {file} was found. Hand it in."
    if submission.files and assignment.roles and not (found.places or found.misnamed):
        found.flags.append("nothing-found")
    found.flags_on_failure += needs_newer_python(found)
    return found


def _drop_bulk(submission: Submission, found: Discovery, assignment: Assignment) -> None:
    """A syntax tree takes hundreds of times the room of its text, so only so much is parsed."""
    if sum(map(len, found.files.values())) <= _ALWAYS_PARSED:
        return
    roles = assignment.roles.values()
    wanted = {name for role in roles for name in (role.name, role.base, *role.methods)}
    wanted |= {word for role in roles if role.script for word in re.findall(r"\w+", role.name[:-3])}
    words = {path: set(re.findall(r"\w+", f"{path} {text}")) for path, text in found.files.items()}
    used = [path for path in words if words[path] & wanted or len(found.files[path]) < _SMALL]
    for path in used:
        stems = {other: posixpath.basename(other.removesuffix("/__init__.py")) for other in words}
        named = (other for other, stem in stems.items() if stem.removesuffix(".py") in words[path])
        used += [other for other in named if other not in used]
    found.files = {path: text for path, text in found.files.items() if path in used}
    if sum(map(len, found.files.values())) > _MOST_PARSED:
        found.files = {}
        submission.problems = [
            f"it uses over {_MOST_PARSED // 1024} KB of Python, which is past the limit. "
            "Hand in only the work."
        ]


def _additions(path: str, copy: str, original: str) -> list[Definition]:
    """Return the definitions in a copy, less the methods that were written already."""
    before = {old.place.name: old for old in definitions(path, original, parse(original))}
    after = definitions(path, copy, parse(copy))
    for new in after:
        old = before[new.place.name].methods if new.place.name in before else {}
        new.methods = {name: True for name, done in new.methods.items() if done > old.get(name, 0)}
    return after


def _misplaced(role: Role, added: list[Definition]) -> str | None:
    for definition in added:
        place = definition.place
        methods = [name for name in role.methods if name in definition.methods]
        if place.name == role.name or (place.name == role.base and methods):
            what = role.name if place.name == role.name else f"`{methods[0]}`"
            home = "a file of your own" if place.name == role.name else f"your {role.name}"
            return (
                f"You wrote {what} in your copy of the given package ({one_line(place.file)}), "
                f"which is never used for grading. Move it into {home}."
            )
    return None


def _why_missing(role: Role, submission: Submission, found: Discovery, task: Assignment) -> str:
    if reason := why_no_source(submission, "Python", ".py"):
        return reason
    packages = {name.partition(".")[0] for name in found.imports}
    for other in sorted(DATA.glob("reference/*/given/*/__init__.py")):
        if other.parent.name in packages and not packages & task.packages:
            name = other.parents[2].name
            return (
                f"This looks like work for {name}, not for {task.id}. Hand in the right files, "
                f"or use --assignment {name}."
            )
    sort = "function" if role.function else "class"
    broken = [path for path in found.files if path not in found.trees]
    also = f" Also, {one_line(broken[0])} is not valid Python." if broken else ""
    return f"No {sort} {role.name} was found. Define it at the top level of a .py file.{also}"


def _shadows(found: Discovery) -> list[str]:
    """Return the standard modules for which the student means a file of their own.

    That is so when their file defines all that their code takes from it. A scratch file that
    happens to be called `random.py` does not.
    """
    shadows = []
    for path, tree in found.trees.items():
        module = posixpath.basename(path)[:-3]
        if module not in sys.stdlib_module_names or module not in found.imports:
            continue
        others = [other for name, other in found.trees.items() if name != path]
        taken = {name for other in others for name in _names_taken(module, other)}
        own = {"*", *(definition.place.name for definition in definitions(path, "", tree))}
        own |= {
            node.id
            for node in ast.walk(tree)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        wants_standard = any(name == module for name, _ in imports(tree))
        if taken and taken <= own and not wants_standard:
            shadows.append(module)
    return shadows


def _names_taken(module: str, tree: ast.Module) -> set[str]:
    names, aliases = set(), set()
    for name, node in imports(tree):
        if name == module and isinstance(node, ast.ImportFrom):
            names |= {alias.name for alias in node.names}
        elif name == module:
            aliases |= {alias.asname or module for alias in node.names if alias.name == module}
    for inner in ast.walk(tree) if aliases else ():
        if isinstance(inner, ast.Attribute) and getattr(inner.value, "id", None) in aliases:
            names.add(inner.attr)
    return names
