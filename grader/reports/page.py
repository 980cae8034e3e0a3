"""The frame of a self-contained HTML page."""

import base64
import hashlib
import html
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path


class Markup(str):
    """HTML. Any other string that `tag` is given is text, and is escaped."""


def tag(name: str, *content: object, **attributes: object) -> Markup:
    """Return an element. `class_` and `data_x` become `class` and `data-x`."""
    parts = [f"<{name}"]
    for key, value in attributes.items():
        parts.append(f' {key.rstrip("_").replace("_", "-")}="{html.escape(str(value))}"')
    parts.append(">")
    for part in content:
        if part is not None:
            parts.append(part if type(part) is Markup else html.escape(str(part), quote=False))
    return Markup(f"{''.join(parts)}</{name}>")


def prose(text: str) -> Markup:
    """Return a message in which what stood between backticks is set as code."""
    parts = re.split("`([^`]+)`", text)
    return Markup(
        "".join(tag("code", p) if at % 2 else html.escape(p) for at, p in enumerate(parts))
    )


def join(parts: Iterable[Markup]) -> Markup:
    """Return the elements one after another."""
    return Markup("".join(parts))


@cache
def asset(name: str) -> Markup:
    """Return one of our own files."""
    return Markup((Path(__file__).with_name("assets") / name).read_text("utf-8"))


@cache
def _policy(script: str) -> str:
    """Only our one script may run, and nothing may be fetched."""
    hash = base64.b64encode(hashlib.sha256(asset(script).encode()).digest()).decode()
    return f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{hash}'"


def page(title: str, script: str, *body: Markup) -> str:
    """Return a whole page, in ASCII so that no way of saving it can garble it."""
    document = (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_policy(script)}">'
        f"{tag('title', title)}{tag('style', asset('page.css'))}</head>"
        f"<body>{tag('main', *body)}{tag('script', asset(script))}</body></html>\n"
    )
    return document.encode("ascii", "xmlcharrefreplace").decode()
