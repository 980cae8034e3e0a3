"""Chooses the file that stands for a module which the instructor's tests import."""

import ast
import posixpath
import re

from grader.languages.matching import BY_CONTENT, BY_NAME, BY_NEAR_NAME, Definition, Rank, is_near
from grader.model.flags import Flag
from grader.model.submission import Discovery, Pardon, Place, Role
from grader.model.text import one_line

_COPY_MARK = re.compile(r"( ?\(\d+\)|-\d+|-[0-9a-f-]{36}| - copy| copy( \d+)?)$")


def without_suffix(file: str) -> str:
    """Return the path by which a file is imported."""
    return file.removesuffix("/__init__.py").removesuffix(".py")


def path_of(role: Role) -> str:
    """Return the path of a module or a script, less its suffix."""
    return role.name.removesuffix(".py") if role.script else role.name.replace(".", "/")


def plain_name(path: str) -> str:
    """Return the last part of such a path in lower case, without what marks a copy."""
    return _COPY_MARK.sub("", posixpath.basename(path).lower())


def renames(found: Discovery, old: str, new: str, note: str, role: str = "") -> list[Pardon]:
    """Return the pardons that make a module or a whole package importable by another path."""
    moved = [file for file in found.files if file == f"{old}.py" or file.startswith(f"{old}/")]
    plays = {file: role for file in moved if without_suffix(file) == old}
    return [
        Pardon("rename", file, new + file[len(old) :], plays.get(file, ""), note=note)
        for file in moved
    ]


def cast_module(
    role: Role,
    scripts: list[Role],
    defined: list[Definition],
    found: Discovery,
    ages: dict[str, int],
    forgive: bool,
) -> None:
    """Record the file with the module's name, and any likelier one that is only misnamed.

    A file that has the name of another of the `scripts` is that one, however near the names are.
    """
    wanted = path_of(role)
    taken = {plain_name(path_of(other)) for other in scripts} - {plain_name(wanted)}
    ranked = sorted(filter(None, (_rank(path, role, defined, found, ages) for path in found.files)))
    ranked = [one for one in ranked if plain_name(without_suffix(one.file)) not in taken]
    exact = [candidate for candidate in ranked if not candidate.is_misnamed]
    inside = [f for f in sorted(found.files) if f"/{wanted}/" in f"/{f}" and not role.script]
    if any(candidate.file.endswith("/__init__.py") for candidate in exact):
        ranked = [one for one in ranked if one in exact or one.file not in inside]
    if exact or inside:  # the second is a package with no __init__.py
        found.places[role.id] = Place(exact[0].file if exact else inside[0], "", 1)
    if not (ranked := ranked if forgive and (exact or not inside) else exact):
        return
    best, *others = ranked
    if best.is_stub:
        found.stubs.append(role.id)
    if best.is_misnamed:
        why = "it has what the tests need" if best.how == BY_CONTENT else "its name is close"
        note = f"{one_line(best.file)} was graded as {wanted}.py, because {why}."
        old = without_suffix(best.file)
        home = posixpath.dirname(old)
        in_package = f"/{home}".endswith(f"/{posixpath.dirname(wanted)}")
        new = posixpath.join(home, posixpath.basename(wanted) if in_package else wanted)
        found.misnamed[role.id] = renames(found, old, new, note, role.id)
    for other in others[:1]:
        is_imported = posixpath.basename(other.file)[:-3] in found.imports
        has_as_much = other.minus_fit <= min(best.minus_fit, -1)
        is_complete = has_as_much and not (other.is_stub or other.is_scratch or is_imported)
        differs = found.files[other.file] != found.files[best.file]
        if differs and (is_complete or other[:3] == best[:3]):
            found.notes.append(f"{one_line(best.file)} was graded, not {one_line(other.file)}.")
            found.flags.append(Flag("two-candidates", found.notes[-1]))


def _rank(
    file: str, role: Role, defined: list[Definition], found: Discovery, ages: dict[str, int]
) -> Rank | None:
    name, wanted = plain_name(without_suffix(file)), posixpath.basename(path_of(role))
    exact = f"/{without_suffix(file)}".endswith(f"/{path_of(role)}")
    own = [d for d in defined if d.place.file == file]
    has = [d for d in own if any(is_near(d.place.name, taken) for taken in role.methods)]
    # A script, or a module that only imports or computes what is wanted, is not a stub.
    written = any(d.written and (d.function or any(d.methods.values())) for d in has or own)
    written |= file not in found.trees or (not own and bool(found.trees[file].body) and exact)
    if role.script and file in found.trees:
        written = any(isinstance(node, ast.Call) for node in ast.walk(found.trees[file]))
    is_test = name.startswith("test") or name.endswith("_test") or name == "conftest"
    how = BY_NEAR_NAME if is_near(name, wanted) else BY_CONTENT
    how = BY_NAME if name == wanted.lower() else how
    only_one = len(found.files) == 1 and not role.methods
    if how != BY_NAME and (is_test or not (how == BY_NEAR_NAME or has or only_one)):
        return None
    rank = Rank.of(Place(file, "", 1), how, written, ages)
    return rank._replace(minus_fit=-len(has), is_misnamed=not exact)
