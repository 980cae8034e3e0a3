"""The built-in discovery: by name, then by near name, then by base class."""

import ast
import posixpath
import sys
from collections import Counter

from grader.core.assignment import Assignment, Role
from grader.core.files import DATA
from grader.core.hooks import hookimpl
from grader.core.submission import Discovery, Submission
from grader.core.text import one_line
from grader.discovery import given_copy
from grader.discovery.definitions import Definition, definitions, imports, parse
from grader.discovery.matching import BY_BASE, BY_NAME, Candidate, Matcher, is_near

_MOST_DEFINITIONS = 2000


@hookimpl(trylast=True)
def maze_grader_discover(submission: Submission, assignment: Assignment) -> Discovery:
    found = Discovery({})
    added: list[Definition] = []  # to the student's copy of the given package
    for path, source in submission.files.items():
        original = given_copy.original_of(path, source, assignment)
        if original is None:
            found.files[path] = source
        elif given_copy.differs(source, assignment.given[original]):
            found.flags.append("changed-given")
            found.notes.append(
                f"{one_line(path)} differs from the file that you were given. "
                "Your copy was not used; keep your own code in your own files."
            )
            added += _additions(path, source, assignment.given[original])
    defined: list[Definition] = []
    for path, source in found.files.items():
        if tree := parse(source):
            found.trees[path] = tree
        defined += definitions(path, source, tree)
    found.imports = sorted({name for tree in found.trees.values() for name, _ in imports(tree)})
    found.shadows = _shadows(found)
    imported = {name.rpartition(".")[2] for name in found.imports}
    matcher = Matcher(defined[:_MOST_DEFINITIONS], list(assignment.roles.values()), imported)
    repeated = []
    for role in assignment.roles.values():
        candidates = matcher.candidates(role)
        repeated.append(len(candidates) > 1 and candidates[0].ties_with(candidates[1]))
        misplaced = _misplaced(role, added)
        if candidates:
            _cast(role, candidates, matcher, found)
            if misplaced and not candidates[0].written:
                found.doubts[role.id] = misplaced
        else:
            found.missing[role.id] = misplaced or _why_missing(role, submission, found, assignment)
    if all(repeated):
        found.flags.append("several-works")
    if submission.files and not found.places:
        found.flags.append("nothing-found")
    found.notes = list(dict.fromkeys(found.notes))
    return found


def _label(definition: Definition) -> str:
    place = definition.place
    return one_line(f"{place.name} ({place.file}:{place.line})")


def _cast(role: Role, candidates: list[Candidate], matcher: Matcher, found: Discovery) -> None:
    best, *others = candidates
    chosen = best.definition
    found.places[role.id] = chosen.place
    if best.how != BY_NAME:
        kinship = f"it is a {role.base}" if role.base else "it has the right methods"
        why = kinship if best.how == BY_BASE else "its name is close"
        found.notes.append(f"{_label(chosen)} was graded as `{role.id}`, because {why}.")
    for other in others[:1]:
        rival = other.definition
        equal_claim = other.how <= best.how and rival.code != chosen.code
        if equal_claim and rival not in matcher.lineage(chosen):
            if other.written:  # a stub left beside the real thing needs no second look
                found.flags.append("two-candidates")
            found.notes.append(
                f"{_label(chosen)} was graded, not {_label(rival)}: {best.reason_over(other)}."
            )
    methods = matcher.methods(chosen)
    for wanted in role.methods:
        near = [name for name in methods if name != wanted and is_near(name, wanted)]
        near = [name for name in near if len(name) < len(wanted) + 4]
        if near and not methods.get(wanted):
            found.doubts[role.id] = (
                f"{_label(chosen)} has a method `{one_line(near[0])}`, but it must be called "
                f"`{wanted}`. Rename it."
            )
    if role.methods and not set(role.methods) & set(methods) and chosen.parses:
        doubt = f"{_label(chosen)} has no method `{role.methods[0]}`. Write one."
        known_bases = all(base == role.base or base in matcher.by_name for base in chosen.bases)
        if known_bases and f".{role.methods[0]} =" not in found.files[chosen.place.file]:
            found.doubts.setdefault(role.id, doubt)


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
    if submission.problems:
        return f"Not all that was handed in could be read: {submission.problems[0]}"
    if not submission.files:
        if not submission.others:
            return "Nothing was handed in: there are no files."
        kinds = Counter(posixpath.splitext(name)[1].lower() or name for name in submission.others)
        listed = one_line(", ".join(kind for kind, _ in kinds.most_common(4)), 80)
        advice = "Export the notebook as" if ".ipynb" in kinds else "Hand in your work as"
        return f"There are no Python files, only {listed}. {advice} a .py file."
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
