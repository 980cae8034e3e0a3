"""What Jupyter gives a notebook without being asked."""

import builtins
import re
import sys
from collections.abc import AsyncIterator
from functools import cache
from importlib.util import find_spec
from types import ModuleType
from typing import Any

_DISPLAYED = "Audio", "HTML", "IFrame", "Image", "JSON", "Latex", "Markdown", "Math", "SVG", "Video"
_WRITEFILE = re.compile(r"(?ms)^pass  # %%(?:write)?file +(\w[\w.-]*) *\n(.*?)(?=^# %% |\Z)")


def display(*values: object, **options: object) -> None:
    """Show values as IPython does where there is only text."""
    for value in values:
        print(value if isinstance(value, str) else repr(value))


def awaited(once: AsyncIterator[object]) -> object:
    """Return the value of a cell's own `await`, which comes as a generator that yields it."""
    return _event_loop().run_until_complete(anext(once))


@cache
def _event_loop() -> Any:
    import asyncio

    return asyncio.new_event_loop()


class _Displayed:
    def __init__(self, data: object = None, *arguments: object, **options: object) -> None:
        self.data = data

    def __repr__(self) -> str:
        return f"<IPython.core.display.{type(self).__name__} object>"


def act_as_jupyter() -> None:
    """Provide `display`, and unless the assignment lists IPython, its module of that name."""
    vars(builtins).update(display=display, awaited=awaited)
    if "IPython" in sys.modules or find_spec("IPython"):
        return
    package, module = ModuleType("IPython"), ModuleType("IPython.display")
    vars(module).update({name: type(name, (_Displayed,), {}) for name in _DISPLAYED})
    vars(module).update(display=display, clear_output=lambda wait=False: None)
    vars(package).update(display=module, get_ipython=lambda: None, __path__=[])
    vars(package).update(version_info=(9, 0, 0, ""), __version__="9.0.0")  # matplotlib asks
    sys.modules.update({"IPython": package, "IPython.display": module})


def files_written_by(source: str) -> list[tuple[str, str]]:
    """Return the name and text of each file that a `%%writefile` cell makes."""
    return _WRITEFILE.findall(source) if "%%" in source else []
