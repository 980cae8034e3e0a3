"""Decisions that people type into `overrides.yaml` and `matches.yaml`. We never write those."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

from grader.model.decisions import Decision, most_for, problem_with
from grader.model.files import digest
from grader.model.node import Node
from grader.model.results import Header
from grader.model.text import one_line
from grader.model.yaml_file import parse_yaml, yaml_text

FORMAT = 1
NO_TIME = "latest"  # sorts after any time: an entry is newer than whatever has not replaced it
_KEYS = ("student", "item", "score", "author", "reason", "submission")
_MORE_KEYS = ("out_of", "bonus", "replaces", "absent", "time")
# The overrides that were there when the class was last graded, by whose score for what each is.
# Each has its `id`, and what it did not say but was taken to mean, such as `out_of`.
Applied = dict[str, dict[str, Any]]


def entries_in(path: Path, key: str) -> Node:
    """Return what the file lists under its one key."""
    text = yaml_text(path) if path.exists() else ""
    root = parse_yaml(text, path, if_empty={})
    if isinstance(root.value, list):  # the heading was left out
        return root
    root.require_format(FORMAT)
    return root.only("format", key).get(key, [] if key == "overrides" else {})


def read_overrides(path: Path, applied: Applied, headers: Sequence[Header]) -> dict[str, Decision]:
    """Return the overrides, under the keys of `Applied`. A new one must fit one of the rubrics."""
    decisions: dict[str, Decision] = {}
    for key, node, decision in typed_overrides(path):
        earlier = applied.get(key, {})
        if earlier.get("id") == decision["id"]:
            meant = {name: value for name, value in earlier.items() if name not in node}
            decision.update(cast(Decision, meant))
            problem = problem_with(decision)
        else:
            for header in headers:
                if "out_of" not in node:
                    most = most_for(decision.get("item"), header)
                    decision["out_of"] = earlier.get("out_of", most)
                if not (problem := problem_with(decision, header)):
                    break
        if problem:
            raise node.error(problem)
        decisions[key] = decision
    time = NO_TIME
    for decision in reversed(decisions.values()):  # further down is later
        time = decision["time"] = min(time, decision["time"])
    return decisions


def typed_overrides(path: Path) -> Iterator[tuple[str, Node, Decision]]:
    """Yield each entry with its key and what it says. Nothing is tested but the YAML."""
    counts: Counter[str] = Counter()
    for node in entries_in(path, "overrides").sequence():
        node.only(*_KEYS, *_MORE_KEYS)
        score = node["score"].number()
        student, author, reason = (node[key].text() for key in ("student", "author", "reason"))
        item, time = node.get("item", "").text(), node.get("time", "").text()
        decision: Decision = {
            "id": digest(student, item, author, reason, time, str(score))[:16],
            "kind": "score",
            "student": student,
            "author": one_line(author.strip()),
            "time": time or NO_TIME,
            "submission": node.get("submission", "").text(),
            "score": score,
            "text": reason.strip(),
            "replaces": [other.text() for other in node.get("replaces", []).sequence()],
            "absent": node.get("absent", "false").flag(),
            "bonus": node.get("bonus", "false").flag(),
        }
        if "item" in node:
            decision["item"] = item.strip()
        if "out_of" in node:
            decision["out_of"] = node["out_of"].number()
        counts[key := digest(student, item, author, str(score))[:16]] += 1
        yield f"{key}-{counts[key]}", node, decision


def apply_overrides(path: Path, applied: Applied, headers: Sequence[Header]) -> Applied:
    """Return the record of the overrides that are there now, so that each keeps its meaning."""
    record = {}
    for key, decision in read_overrides(path, applied, headers).items():
        earlier = applied[key] if applied.get(key, {}).get("id") == decision["id"] else {}
        record[key] = earlier | {"id": decision["id"], "out_of": decision["out_of"]}
    return record


def read_matches(path: Path) -> Iterator[Decision]:
    """Yield the matches."""
    for name, node in entries_in(path, "matches").mapping().items():
        owners = [key.text() for key in node.sequence()]
        decision: Decision = {
            "id": digest("match", name, *owners)[:16],
            "kind": "match",
            "student": name,
            "author": path.name,
            "time": NO_TIME,
            "submission": "",
            "owners": owners,
        }
        if problem := problem_with(decision):
            raise node.error(problem)
        yield decision
