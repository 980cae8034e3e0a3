"""Finds assignment files, and lays one over the one that it `extends`."""

from dataclasses import replace
from pathlib import Path

from grader.model.errors import UsageError, suggest
from grader.model.files import DATA
from grader.model.node import Node
from grader.model.points import scale, total
from grader.model.yaml_file import read_yaml


def built_in() -> dict[str, Path]:
    """Return the assignments that ship with the grader."""
    return {path.stem: path for path in sorted((DATA / "configs").glob("*.yaml"))}


def locate(name: str, folder: Path) -> Path:
    """Return the file of a built-in assignment, or else the file of that name in the folder."""
    if name in built_in():
        return built_in()[name]
    if (folder / name).is_file():
        return folder / name
    raise UsageError(
        f"'{name}' is neither a YAML file nor a built-in assignment. {suggest(name, built_in())}"
    )


def read_extended(path: Path, newest: int, seen: tuple[Path, ...] = ()) -> Node:
    """Return the file's document, merged with all that it extends."""
    own = read_yaml(path)
    own.require_format(newest)
    if "extends" not in own:
        return own
    try:
        parent = locate(own["extends"].text(), path.parent)
    except UsageError as error:
        raise own["extends"].error(str(error)) from None
    seen = (*seen, path.resolve())
    if parent.resolve() in seen:
        raise own["extends"].error("the files extend each other in a circle. Remove one link.")
    base = read_extended(parent, newest, seen)
    # The base's samples hold the scores of the base's rubric, which this file changes.
    base.value = {key: node for key, node in base.mapping().items() if key != "samples"}
    merged = _merge(base, own)
    _balance(merged, base, own)
    return merged


def _merge(base: Node, own: Node) -> Node:
    """Mappings merge key by key; anything else is replaced, and `null` removes a key."""
    if not isinstance(base.value, dict) or not isinstance(own.value, dict):
        return own
    merged = dict(base.value)
    for key, node in own.value.items():
        if node.blank:
            fix = (
                "Put a space after the colon."
                if ":" in key
                else "Give it one, or `null` to remove it."
            )
            raise node.error(f"this has no value. {fix}")
        if key not in merged and node.value is None:
            raise node.error(f"there is no '{key}' to remove. {suggest(key, merged)}")
        whole = {"items": "checks", "checks": "points"}.get(own.key.rpartition(".")[2])
        if key not in merged and whole and not _is_in_full(node, whole):
            raise node.error(f"'{key}' is new, but is not written in full. {suggest(key, merged)}")
        merged[key] = _merge(merged[key], node) if key in merged else node
    return replace(own, value=merged)


def _is_in_full(node: Node, needed: str) -> bool:
    return (needed in node or "manual" in node) and len(node.mapping()) > 1


def _balance(merged: Node, base: Node, own: Node) -> None:
    """Make the points that this file leaves alone follow the ones that it changes."""
    for name, change in own.get("items", {}).mapping().items():
        if name not in base["items"] or "checks" not in merged["items"][name]:
            continue
        item = merged["items"][name]
        _drop_needs_of_removed(item["checks"], own.file)
        parts = _points_that_count(item["checks"])
        numbers = [part.number() for part in parts]
        if "points" not in change:
            item["points"].value = str(total(numbers))
        elif total(numbers) and all(part.file != own.file for part in parts):
            for part, points in zip(parts, scale(numbers, change["points"].number()), strict=True):
                part.value = str(points)
    if "points" not in own:
        merged["points"].value = str(total(map(Node.number, _points_that_count(merged["items"]))))


def _points_that_count(entries: Node) -> list[Node]:
    with_points = (one for one in entries.mapping().values() if "points" in one)
    return [one["points"] for one in with_points if not one.get("bonus", "false").flag()]


def _drop_needs_of_removed(checks: Node, file: Path) -> None:
    for check in checks.mapping().values():
        if "needs" in check and check["needs"].file != file:
            needs = check["needs"]
            needs.value = [replace(need) for need in needs.sequence() if need.text() in checks]
