"""Self-contained HTML pages, from templates in which every value is escaped."""

import base64
import hashlib
import re
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from grader.model.files import PACKAGE
from grader.model.text import clean, one_line, plural

_HOME = PACKAGE / "views"


def page(template: str, *scripts: str, **values: object) -> str:
    """Return a whole page, in ASCII so that no way of saving it can garble it."""
    script, hash = _script(scripts)
    document = _environment().get_template(template).render(values, script=script, hash=hash)
    return document.encode("ascii", "xmlcharrefreplace").decode()


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_HOME / "templates"),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"prose": _prose, "clean": clean, "one_line": one_line, "plural": plural}
    environment.globals["asset"] = _asset
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _prose(text: str) -> Markup:
    """Return a message in which what stood between backticks is set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


@cache
def _asset(name: str) -> Markup:
    return Markup((_HOME / "assets" / name).read_text("utf-8"))


@cache
def _script(names: tuple[str, ...]) -> tuple[Markup, str]:
    """Return the page's one script, and the hash by which it alone is allowed to run."""
    script = Markup("").join(map(_asset, names))
    return script, base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
