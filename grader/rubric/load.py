"""Reads an assignment file. Every mistake in it is found here, before anything is graded."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.model import plugins
from grader.model.assignment import Assignment, Check, Item, Limits
from grader.model.checks import CheckKind
from grader.model.files import DATA, read_folder
from grader.model.language import Language
from grader.model.node import Node
from grader.model.points import total
from grader.model.results import Deduction
from grader.model.submission import Role
from grader.model.text import decode, one_line
from grader.rubric.declared import declared_files
from grader.rubric.extends import locate, read_extended
from grader.rubric.late import read_dates
from grader.rubric.modules import Modules

FORMAT = 1
DEFAULT = "maze-pset"
STUDENT_FILE = "maze-grader.yaml"  # the rubric in a starter repository
_SCORING = (
    *("id", "title", "points", "language", "slip_costs", "repair", "forgive", "reveal", "limits"),
    *("roles", "items"),
)
_LIMITS = {
    "cpu_seconds": "2",
    "wall_seconds": "5",
    "item_cpu_seconds": "60",
    "item_wall_seconds": "60",
    "memory_mb": "256",
}
_DATES = ("late", "reveal_hidden")
_FOLDERS = ("starter", "solution", "samples")
CHECK_KEYS = ("kind", "title", "points", "role", "hint", "needs", "gate", "bonus")


def load_assignment(name_or_file: str | Path = DEFAULT) -> Assignment:
    """Return a built-in assignment, or the one in a YAML file."""
    root = read_extended(locate(str(name_or_file), Path()), FORMAT)
    readers = plugins.table("sections")
    root.only(
        "format",
        "extends",
        "given",
        "libraries",
        "modules",
        *_DATES,
        *_SCORING,
        *_FOLDERS,
        *readers,
    )
    languages: dict[str, type[Language]] = plugins.table("languages")
    language = root.get("language", "python").choice(languages)
    given = _given(root["given"], languages[language]) if "given" in root else {}
    libraries = languages[language].read_libraries(root["libraries"]) if "libraries" in root else {}
    sections = {key: read(root[key]) for key, read in readers.items() if key in root}
    modules = Modules(root, languages[language], libraries, given)
    roles = (
        {name: _role(name, node) for name, node in _by_id(root["roles"]).items()}
        if "roles" in root
        else {}
    )
    items = tuple(
        _item(name, node, roles, sections | {"modules": modules}, language)
        for name, node in _by_id(root["items"]).items()
    )
    if imported := _module_roles(items, languages[language].suffix):
        roles, sections = roles | imported, sections | {"modules": modules}
    for item in items:
        for check in item.checks:
            node = root["items"][item.id]["checks"][check.id]
            libraries |= languages[language].libraries_for(check.kind.libraries, libraries, node)
    folders = {key: root[key].path() for key in _FOLDERS if key in root}
    if any(check.kind.is_refereed for item in items for check in item.checks):
        given = _interfaces(folders, roles, languages[language]) | given
    limits = root.get("limits", {}).only(*_LIMITS)
    late, reveal_hidden = map(root.mapping().get, _DATES)
    read_dates(late, reveal_hidden, {"timezone": "UTC"})  # a course file may give the true one
    return Assignment(
        id=_id(root["id"].text(), root["id"]),
        title=root.get("title", root["id"].text()).text(),
        points=_sum(root["points"], items, "items"),
        limits=Limits(
            *(
                limits.get(key, usual).number(64 if key == "memory_mb" else 0.1)
                for key, usual in _LIMITS.items()
            )
        ),
        roles=roles,
        items=items,
        given=given,
        folders=folders,
        sections=sections,
        late=late,
        reveal_hidden=reveal_hidden,
        rubric={"format": FORMAT} | {key: root[key].plain() for key in _SCORING if key in root},
        language=language,
        slip_costs=root["slip_costs"].number(0, 100, "%") if "slip_costs" in root else None,
        repair=root.get("repair", "true").flag(),
        forgive=root.get("forgive", "true").flag(),
        reveal=_reveal(root.get("reveal", {})),
        libraries=libraries,
    )


def _id(name: str, node: Node) -> str:
    if not re.fullmatch(r"\w[\w-]*", name):
        raise node.error(f"'{name}' cannot be an id. Use letters, digits, _ and -.")
    return name


def _by_id(node: Node) -> dict[str, Node]:
    if not node.mapping():
        raise node.error("this is empty. Add at least one entry.")
    return {_id(name, inner): inner for name, inner in node.mapping().items()}


def _sum(declared: Node, entries: Sequence[Item | Check], noun: str) -> float:
    parts = [one.points for one in entries if not one.bonus]
    if declared.number() != total(parts):
        noun += " that are no bonus" if len(parts) < len(entries) else ""
        raise declared.error(
            f"this says {declared.number()}, but the {noun} add up to {total(parts)} "
            f"({' + '.join(map(str, parts)) or 'none'}). Change one or the other."
        )
    return total(parts)


def _given(node: Node, language: type[Language]) -> dict[str, str]:
    files = read_folder(node.path())
    given = {path: decode(data) for path, data in files.items() if path.endswith(language.suffix)}
    if not given:
        raise node.error(
            f"{node.path()} is not a folder of {language.title} files. Check the path."
        )
    return given


def _interfaces(
    folders: dict[str, Path], roles: dict[str, Role], language: type[Language]
) -> dict[str, str]:
    """Return those that the solution leaves as the starter has them. Nobody need hand them in."""
    starter, solution = (
        read_folder(folders[key]) if key in folders else {} for key in _FOLDERS[:2]
    )
    same = (path for path, data in starter.items() if solution.get(path, data) == data)
    sources = {path: decode(starter[path]) for path in starter if path.endswith(language.suffix)}
    interfaces = language.interfaces_in(sources, [role.name for role in roles.values()])
    return {path: interfaces[path] for path in same if path in interfaces}


def _reveal(node: Node) -> dict[str, str]:
    defaults = {"check": "line", "final": "edit"}
    node.only(*defaults)
    return {
        key: node.get(key, usual).choice(("nothing", "line", "edit"))
        for key, usual in defaults.items()
    }


def _hints(node: Node) -> dict[str, str]:
    by_mistake = node.mapping() if isinstance(node.value, dict) else {"": node}
    return {mistake: hint.text().strip() for mistake, hint in by_mistake.items()}


def _texts(node: Node, key: str) -> tuple[str, ...]:
    return tuple(entry.text() for entry in node.get(key, []).sequence())


def _role(name: str, node: Node) -> Role:
    node.only("class", "function", "base", "methods", "words")
    function = "function" in node
    return Role(
        id=name,
        name=node["function" if function else "class"].text(),
        function=function,
        base=node.get("base", "").text() or None,
        methods=_texts(node, "methods"),
        words=_texts(node, "words"),
    )


def _item(
    name: str, node: Node, roles: dict[str, Role], sections: dict[str, Any], language: str
) -> Item:
    if node.get("manual", "false").flag():
        return _manual_item(name, node)
    if "deductions" in node:
        raise node["deductions"].error("only an item with `manual: true` has these. Add that.")
    node.only("title", "points", "defaults", "checks", "manual", "bonus")
    kinds: dict[str, type[CheckKind]] = plugins.table("check_kinds")
    defaults = node.get("defaults", {}).mapping()
    checks: list[Check] = []
    for check_id, own in _by_id(node["checks"]).items():
        check = replace(own, value=defaults | own.mapping())
        if "kind" not in check:  # perhaps it is misspelt
            own.only(*CHECK_KEYS, *(key for kind in kinds.values() for key in kind.options))
        kind = kinds[check["kind"].choice(kinds)]
        own.only(*CHECK_KEYS, *kind.options)
        role = check["role"].choice(roles) if kind.needs_role or "role" in check else ""
        checks.append(
            _check(check_id, check, kind(check, role, sections), [other.id for other in checks])
        )
        own_language: type[Language] = plugins.table("languages")[language]
        has_driver = own_language.driver_of(checks[-1].kind, language)
        if not (has_driver or (own_language.driver and not kind.runs_code)):
            raise check["kind"].error(f"this kind cannot judge work in {language}. Use another.")
    any_key = {*CHECK_KEYS, *(key for kind in kinds.values() for key in kind.options)}
    node.get("defaults", {}).only(*sorted(any_key - {"points", "bonus"}))
    points = _sum(node["points"], checks, "checks")
    kinds_at = [
        (defaults | own.mapping())["kind"].file for own in node["checks"].mapping().values()
    ]
    built_in = all(file.is_relative_to(DATA / "configs") for file in kinds_at)
    return Item(
        name, node.get("title", name).text(), points, tuple(checks), built_in, (), _is_bonus(node)
    )


def _manual_item(name: str, node: Node) -> Item:
    if "checks" in node:
        raise node["checks"].error("a manual item has no checks. Put them in an item of their own.")
    node.only("title", "points", "manual", "deductions", "defaults", "bonus")
    points = node["points"].number()
    deductions: list[Deduction] = [
        {
            "id": _id(id, one.only("points", "text")),
            "points": one["points"].number(0, points),
            "text": one_line(one["text"].text().strip(), 2000),
        }
        for id, one in node.get("deductions", {}).mapping().items()
    ]
    title = node.get("title", name).text()
    return Item(name, title, points, (), deductions=tuple(deductions), bonus=_is_bonus(node))


def _is_bonus(node: Node) -> bool:
    return node.get("bonus", "false").flag()


def _check(id: str, node: Node, kind: CheckKind, earlier: list[str]) -> Check:
    if not (kind.must_be_prepared or kind.hidden or kind.cases(None)):
        raise node.error("this check has no public case, so `check` cannot run it. Add one.")
    if _is_bonus(node) and node.get("gate", "0%").number(0, 100, "%"):
        raise node["gate"].error("failing a bonus must cost nothing. Remove `gate` or `bonus`.")
    files, paths = declared_files(node, kind)
    return Check(
        id=id,
        title=node.get("title", id).text(),
        points=node["points"].number(),
        kind=kind,
        hints=_hints(node.get("hint", "")),
        needs=tuple(need.choice(earlier) for need in node.get("needs", []).sequence()),
        gate=node.get("gate", "0%").number(0, 100, "%"),
        files=files,
        paths=paths,
        bonus=_is_bonus(node),
        options={key: node[key].plain() for key in ("kind", "role", *kind.options) if key in node},
    )


def _module_roles(items: tuple[Item, ...], suffix: str) -> dict[str, Role]:
    """Return a role for each module of the student's that a check imports or runs."""
    roles: dict[str, Role] = {}
    for kind in (check.kind for item in items for check in item.checks):
        for name, (taken, members) in kind.modules.items():
            id = kind.module_role(name)
            old = roles.get(id, Role(id, name, False, None, (), (), True, name.endswith(suffix)))
            roles[id] = replace(old, methods=(*old.methods, *taken), words=(*old.words, *members))
    return roles
