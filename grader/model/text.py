"""Reading text as people save it, and keeping untrusted text harmless."""

import os
import re
import shlex
from collections.abc import Iterator

_ENCODINGS = ["ascii", "utf_8", "utf_32", "utf_16", "cp1252", "latin_1", "utf_16_le", "utf_16_be"]
# Control characters, line separators, direction overrides, and what UTF-8 or XML cannot hold.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def encoding_of(data: bytes) -> str:
    """Return the commonest encoding in which the file reads as lines of text."""
    from charset_normalizer import from_bytes

    # Its own ranking is for prose: it takes a maze of blocks for cp1252, and `1+1+1` for Chinese.
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=99, preemptive_behaviour=False)
    ranked = (
        ("\n" not in str(one), "\0" in str(one), _ENCODINGS.index(name), name)
        for one in readings
        for name in one.could_be_from_charset
    )
    return min(ranked, default=("utf_8",))[-1]


def decode(data: bytes, encoding: str | None = None) -> str:
    """Return the text of a file in any common encoding, with plain line ends."""
    text = data.decode(encoding or encoding_of(data), "replace").lstrip("\ufeff").rstrip("\x1a")
    return re.sub("\r\r?\n|\r", "\n", text)


def clean(text: str) -> str:
    """Return the text with whatever a terminal or parser would act on spelled out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str, limit: int = 300) -> str:
    """Return the text clean, on one line and no longer than the limit."""
    text = clean(text[: limit + 1]).replace("\n", "\\n").replace("\t", " ")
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
