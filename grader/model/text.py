"""Reading text as people save it, and keeping untrusted text harmless."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence

# What people's tools save in. Others, such as UTF-7, would only be chosen by mistake.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp125{page}" for page in range(9)),
    *("cp874", "cp932", "gb18030", "cp949", "big5hkscs", "euc_jis_2004", "koi8-r"),
    *("iso8859-1", "mac-roman", "cp437", "cp850"),
)
# Control characters, line separators, direction overrides, and what UTF-8 or XML cannot hold.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def encoding_of(data: bytes) -> str:
    """Return the encoding that the text is likeliest to be in."""
    from chardet import detect  # slow to import

    found = detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"  # it names none for text that is thick with control codes


def decode(data: bytes, encoding: str | None = None) -> str:
    """Return the text of a file in any common encoding, with plain line ends."""
    text = data.decode(encoding or encoding_of(data), "replace").lstrip("\ufeff").rstrip("\x1a")
    return re.sub("\r\r?\n|\r", "\n", text)


def clean(text: str) -> str:
    """Return the text with whatever a terminal or parser would act on spelled out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def on_one_line(text: str) -> str:
    """Return all of the text, clean and on one line."""
    return clean(text).replace("\n", "\\n").replace("\t", " ")


def one_line(text: str, limit: int = 300) -> str:
    """Return the text clean, on one line and no longer than the limit."""
    text = on_one_line(text[: limit + 1])
    return text if len(text) <= limit else text[: limit - 3] + "..."


def quote(text: str, limit: int = 300) -> str:
    """Return a child's text on one line, without the addresses that vary from run to run."""
    return one_line(re.sub(" at 0x[0-9a-fA-F]+", "", text[:2000]), limit)


def for_log(text: str) -> str:
    """Return the text clean, and with nothing that a CI runner would take for a command."""
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1: ", clean(text)).replace("##[", "## [")


def plural(count: float, noun: str) -> str:
    """Return "1 step" or "2 steps"."""
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 1000) -> str:
    """Return the names with semicolons between. Past so many, the rest are counted."""
    rest = f"; and {len(names) - most:,} more" if len(names) > most else ""
    return "; ".join(names[:most]) + rest


def texts(data: object) -> Iterator[str]:
    """Yield every string in plain data, without its white space."""
    if isinstance(data, dict | list):
        for part in data.values() if isinstance(data, dict) else data:
            yield from texts(part)
    else:
        yield "".join(str(data).split())


def typed(*words: str) -> str:
    """Return the words of a command as they are typed in this system's shell."""
    if os.name != "nt":
        return shlex.join(words)
    return " ".join(word if re.fullmatch(r"[\w.:/\\+-]+", word) else f'"{word}"' for word in words)


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """Return how many lines or words are the same in both, from the first on."""
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
