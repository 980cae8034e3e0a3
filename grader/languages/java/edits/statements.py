"""Edits of whole statements: one dropped, moved, guarded, reworded or missing."""

import re
from collections.abc import Iterator
from itertools import islice, product

from tree_sitter import Node

from grader.languages.java.edits.expressions import Change, Scope
from grader.languages.java.edits.knowledge import NUMBERS, entry_of
from grader.languages.java.scope import declared_by
from grader.languages.java.syntax import walk
from grader.model.editing import CERTAIN, COMMON, LAST_RESORT, RARE

_MOST_VARIABLES = 8  # that are tried in each place of a missing statement
_EMPTY = {"List": "ArrayList", "Map": "HashMap", "Set": "HashSet", "Deque": "ArrayDeque"}
_EMPTY["Queue"] = "ArrayDeque"


def statement_changes(node: Node, scope: Scope) -> Iterator[Change]:
    """Yield the texts that could stand in place of a statement or a field."""
    text, part = scope.text(node), node.child_by_field_name
    if node.type == "expression_statement":
        yield COMMON, ""
        yield from _results_kept(node, scope)
        yield from ((rarity, f"if ({test}) {text}") for rarity, test in _guards(node, scope))
    elif node.type in ("break_statement", "continue_statement"):
        yield from ((COMMON, ""), (RARE, "break;"), (RARE, "continue;"))
    elif node.type == "return_statement":
        yield from ((RARE, ""), (RARE, "break;"), (RARE, "continue;"))
    elif node.type == "if_statement":
        yield COMMON if not part("alternative") else RARE, ""
        if (block := part("consequence")) and block.type == "block":
            at = len(scope.found.data[node.start_byte : block.start_byte + 1].decode())
            for rarity, new in _notes_of(part("condition") or node, scope):
                yield rarity, f"{text[:at]} {new}{text[at:]}"
        if not part("alternative"):
            yield COMMON, f"while{text[2:]}"
        if node.prev_named_sibling and node.prev_named_sibling.type == node.type:
            yield COMMON, f"else {text}"
    elif node.type == "while_statement":
        yield COMMON, f"if{text[5:]}"
    elif node.type in ("local_variable_declaration", "field_declaration"):
        yield from _declarations(node, scope)


def _notes_of(test: Node, scope: Scope) -> Iterator[Change]:
    """Yield what an `if` may have failed to note: the new best, or that something was found."""
    for part in (part for part in walk(test) if part.type == "binary_expression"):
        left, sign, right = (scope.text(child) for child in (*part.children[:2], part.children[-1]))
        for one, other in ((left, right), (right, left)) if sign in ("<", "<=", ">", ">=") else ():
            if one in scope.variables:
                yield COMMON, f"{one} = {other};"
    for name in scope.having("boolean"):
        yield from ((COMMON, f"{name} = true;"), (RARE, f"{name} = false;"))


def _declarations(node: Node, scope: Scope) -> Iterator[Change]:
    text, written = scope.text(node), scope.text(node.child_by_field_name("type"))
    (name, variable), *others = declared_by(scope.found, node)
    if variable.is_field and re.search(r"\bstatic\b", text):
        yield CERTAIN + variable.is_final, re.sub(r"\bstatic\s+", "", text, count=1)
    if not variable.is_field and name in scope.variables and "=" in text and not others:
        yield CERTAIN, text.partition(written)[2].lstrip()  # it hides the field that was meant
    if variable.is_field and "=" not in text and not others:
        yield from ((COMMON, f"{text[:-1]} = {value};") for value in first_values(written, scope))
    if written in ("int", "float"):
        yield from ((RARE, text.replace(written, wider, 1)) for wider in ("double", "long"))


def first_values(type: str, scope: Scope) -> list[str]:
    """Return what a variable of this type may start as."""
    raw = type.partition("<")[0]
    if type in NUMBERS:
        return ["0", "1", "-1"]
    if constants := getattr(scope.known.classes.get(type), "constants", None):
        return [f"{type}.{name}" for name in constants[:4]]
    if "<" in type:
        made = _EMPTY.get(raw, raw)
        return [f"new {made if made in scope.found.words else f'java.util.{made}'}<>()"]
    return {"boolean": ["false", "true"], "String": ['""'], "char": ["' '"]}.get(type, [])


def _results_kept(node: Node, scope: Scope) -> Iterator[Change]:
    """A result that was thrown away."""
    call, text = node.named_children[0], scope.text(node)
    if call.type != "method_invocation" or text.startswith("System."):
        return
    target = call.child_by_field_name("object")
    is_text = scope.type_of(target) == "String"
    type = scope.type_of(call) or ("String" if is_text else "")
    if type not in ("", "void"):
        yield COMMON, f"return {text}"
        for name in scope.having(type):
            yield CERTAIN if name == scope.text(target) else RARE, f"{name} = {text}"


def _guards(node: Node, scope: Scope) -> Iterator[Change]:
    """Yield the tests under which alone a statement should perhaps be run."""
    words = dict.fromkeys(re.findall(r"[\w$]+", scope.text(node)))
    named = {word: scope.variables[word] for word in words if word in scope.variables}
    for name, variable in named.items():
        if variable.type[:1].isupper():
            yield from ((RARE, f"{name} {sign} null") for sign in ("==", "!="))
        if "<" in variable.type:
            asks = "containsKey" if "Map" in variable.type else "contains"
            yield from ((RARE, f"!{name}.{asks}({other})") for other in named if other != name)
            yield RARE, f"!{name}.isEmpty()"


def base_cases(parameters: list[str], gives: str, recurs: bool, scope: Scope) -> Iterator[Change]:
    """Yield the early returns that a method may lack."""
    values = [""] if gives == "void" else first_values(gives, scope)[:3]
    if gives[:1].isupper() or gives.endswith("]"):
        values.append("null")
    for name in parameters:
        type = scope.variables[name].type if name in scope.variables else ""
        tests = [(RARE, f"{name} == null")]
        if type in NUMBERS:
            rarity = COMMON if recurs else LAST_RESORT
            tests = [(rarity, f"{name} {test}") for test in ("== 0", "<= 1", "< 0")]
        elif type.endswith("]"):
            tests.append((COMMON, f"{name}.length == 0"))
        elif type == "String" or "<" in type:
            tests.append((COMMON, f"{name}.isEmpty()"))
        own = [name] if type == gives else []
        for (rarity, test), value in product(tests, [*values, *own]):
            yield rarity, f"if ({test}) return{f' {value}' if value else ''};"


def missing_statements(method: Node, scope: Scope) -> Iterator[Change]:
    """Yield statements that a method may lack, most of them modelled on ones nearby."""
    variables = dict(islice(scope.variables.items(), 2 * _MOST_VARIABLES))
    locals = [name for name, one in variables.items() if not one.is_field][:_MOST_VARIABLES]
    for name, variable in variables.items():
        type = variable.type
        for other in scope.having(type) if type and not variable.is_final else ():
            rarity = COMMON if variable.is_field and other in locals else LAST_RESORT
            is_misplaced = f"{name} = {other};" in scope.text(method)
            rarity = max(rarity, RARE) if type in NUMBERS or is_misplaced else rarity
            if other != name:
                yield rarity, f"{name} = {other};"
            turned = (f"{name} = {other}.{turn}();" for turn in scope.turns_of(type)[:3])
            yield from ((min(rarity + 1, RARE + (other != name)), text) for text in turned)
        for owner in locals if type[:1].isupper() and not variable.is_final else ():
            plain = (m for m in scope.known.methods_of(variables[owner].type) if not m.takes)
            asked = (m.name for m in plain if m.gives == type != variables[owner].type)
            yield from ((RARE, f"{name} = {owner}.{one}();") for one in asked)
        if not variable.is_final:
            yield from ((LAST_RESORT, f"{name} = {one};") for one in first_values(type, scope)[:2])
            yield from ((RARE, f"{name}{sign};") for sign in ("++", "--") if type == "int")
        if "<" in type and "Map" not in type:
            entries = scope.having(entry_of(type))
            yield from ((RARE, f"{name}.add({entry});") for entry in entries if entry != name)
        if "List<" in type:
            yield RARE, f"java.util.Collections.reverse({name});"
            yield RARE, f"{name}.remove({name}.size() - 1);"
    for name, type in [("", scope.owner), *((f"{n}.", variables[n].type) for n in locals)]:
        for called in scope.known.methods_of(type):
            if called.gives == "void" and len(called.takes) < 3 and not called.is_static:
                for arguments in islice(product(*map(scope.having, called.takes)), 6):
                    yield RARE, f"{name}{called.name}({', '.join(arguments)});"
    yield from _modelled(method, scope)
    yield LAST_RESORT, "break;"


def _modelled(method: Node, scope: Scope) -> Iterator[Change]:
    models = [scope.text(n) for n in walk(method) if n.type == "expression_statement"]
    beside = (
        scope.text(n) for n in walk(method.parent or method) if n.type == "expression_statement"
    )
    models += [text for text in beside if re.search(r"\+\+|--|[-+]=", text)]
    for text in dict.fromkeys(t for t in models if "\n" not in t and "System." not in t):
        words = dict.fromkeys(re.findall(r"(?<![\w$.])[a-z][\w$]*(?![\w$(])", text))
        unknown = [
            word
            for word in words
            if word not in (*scope.variables, "new", "this", "null", "true", "false")
        ]
        if not unknown:
            yield RARE, text
        for old in unknown[:1] or [word for word in words if word in scope.variables]:
            type = scope.variables[old].type if old in scope.variables else ""
            for new in (new for new in scope.having(type) if new != old and len(unknown) < 2):
                yield (
                    COMMON if text.endswith(");") else RARE,
                    (copy := re.sub(rf"(?<![\w$.]){re.escape(old)}\b", new, text)),
                )
                last = re.search(r"([\w$]+)\);$", copy)
                if last and last[1] in scope.variables:
                    turns = scope.turns_of(scope.variables[last[1]].type)
                    yield from ((RARE, f"{copy[:-2]}.{turn}());") for turn in turns[:3])
