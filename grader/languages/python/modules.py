"""Chooses the file that stands for a module which the instructor's tests import."""

import posixpath
import re

from grader.core.flags import Flag
from grader.core.submission import Discovery, Place, Role
from grader.core.text import one_line
from grader.languages.matching import Definition, is_near, is_scratch

_COPY_MARK = re.compile(r"( ?\(\d+\)|-\d+| - copy| copy( \d+)?)$")


def cast_module(
    role: Role, defined: list[Definition], found: Discovery, ages: dict[str, int]
) -> None:
    """Record the file with the module's name, else a near one, else one that defines its names."""
    wanted = role.name.rpartition(".")[2]
    ranked = []
    for path in found.files:
        stem = posixpath.basename(path.removesuffix("/__init__.py").removesuffix(".py"))
        plain = _COPY_MARK.sub("", stem.lower())
        own = [d for d in defined if d.place.file == path]
        has = [d for d in own if any(is_near(d.place.name, name) for name in role.methods)]
        written = any(d.written and (d.function or any(d.methods.values())) for d in has or own)
        is_test = plain.startswith("test") or plain.endswith("_test") or plain == "conftest"
        how = 0 if plain == wanted.lower() else 1 if is_near(plain, wanted) else 2
        only_one = len(found.files) == 1 and not role.methods
        if how == 0 or (not is_test and (how == 1 or has or only_one)):
            ranked.append(
                (
                    not written and path in found.trees,
                    how,
                    is_scratch(path),
                    -len(has),
                    ages.get(path, 0),
                    path.count("/"),
                    len(path),
                    path,
                )
            )
    if not ranked:
        return
    best, *others = sorted(ranked)
    found.places[role.id] = Place(best[-1], "", 1)
    found.stubs += [role.id] * best[0]
    if best[1]:
        why = "its name is close" if best[1] == 1 else "it has what the tests need"
        found.notes.append(f"{one_line(best[-1])} was graded as {wanted}.py, because {why}.")
    for other in others[:1]:
        imported = posixpath.basename(other[-1])[:-3] in found.imports
        complete = not (other[0] or other[2] or imported) and other[3] <= min(best[3], -1)
        if (complete or other[:3] == best[:3]) and found.files[other[-1]] != found.files[best[-1]]:
            found.notes.append(f"{one_line(best[-1])} was graded, not {one_line(other[-1])}.")
            found.flags.append(Flag("two-candidates", found.notes[-1]))
