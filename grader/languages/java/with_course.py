"""Compiles files of the course, such as tests, together with the work."""

from collections.abc import Collection, Mapping
from copy import copy

from grader.languages.java.builds import Builder
from grader.languages.java.compiler import Build, Compiler
from grader.languages.java.project import Project, declared_in
from grader.languages.java.syntax import outline

COURSE = "<course>/"  # before the path of such a file


def build_with(
    builder: Builder,
    compiler: Compiler,
    course: Mapping[str, str],
    without: Collection[str],
    driver: int,
) -> Build:
    """Return the build of these files, and of what they name in the work less some of its own."""
    project, taken = copy(builder.project), declared_in(course.values())
    shadows = _shadows(builder, compiler, course, taken, driver)
    project.new_names = project.new_names | {name: f"{name}_" for name in shadows}
    files = files_of_work(builder, project, {*taken, *compiler.library_classes})
    files = {name: path for name, path in files.items() if not (path in without or name in taken)}
    named = {word for source in course.values() for word in outline(source).words}
    named |= {  # as for Class.forName
        text.rpartition(".")[2] for source in course.values() for text in outline(source).strings
    }
    sources = {COURSE + path: source for path, source in course.items()}
    roots = [*sources, *(path for name, path in files.items() if name.rpartition(".")[2] in named)]
    sources |= {path: project.source(path) for path in files.values()}
    return builder.attempt(list(dict.fromkeys(roots)), sources, files, driver)


def files_of_work(builder: Builder, project: Project, taken: Collection[str]) -> dict[str, str]:
    """Return the file of each class, for code that may use any role."""
    bases = {role.base or "" for role in builder.roles.values() if project.written_in_base(role)}
    roots = [place.file for place in builder.places.values()]
    return project.file_of_class(roots, sorted(bases), taken)


def _shadows(
    builder: Builder, compiler: Compiler, course: Mapping[str, str], taken: set[str], driver: int
) -> set[str]:
    """Return the student's classes, such as `Test`, that would hide what the course means."""
    project, shadows = builder.project, set()
    asked_for = {place.name for place in builder.places.values()}
    for found in map(outline, course.values()):
        names = [
            type.name
            for path, type in project.types
            if type.name in found.words - asked_for and project.packages[path] == found.package
            if path not in project.copy_files and project.class_name(path, type.name) not in taken
        ]
        if names:  # Those that mean something with no work at all are not theirs to define.
            starred = (one.name for one in found.imports if one.starred and not one.static)
            libraries = {name.rpartition(".")[0] for name in compiler.library_classes}
            foreign = (one for one in starred if one in libraries or one.startswith("java"))
            imports = "".join(f"import {package}.*;" for package in foreign)
            fields = "".join(f"\n{name} field{at};" for at, name in enumerate(names))
            source = f"{imports} class Names {{{fields}}}"
            errors = compiler.build(["names"], {"names": source}, {}, driver).errors
            unknown = {error.line for error in errors}
            shadows |= {name for at, name in enumerate(names, 2) if unknown.isdisjoint((1, at))}
    return shadows
