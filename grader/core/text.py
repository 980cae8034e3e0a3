"""Reading text as people save it, and keeping untrusted text harmless."""

import codecs
import re

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# Control characters, line separators, direction overrides, and what UTF-8 or XML cannot hold.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def sniff_encoding(data: bytes) -> tuple[bytes, str]:
    """Return the byte-order mark, if any, and the encoding of what follows it."""
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return bom, encoding
    head = data[:200]
    if head.count(0) > len(head) // 4:
        return b"", "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    for encoding in ("utf-8", "cp1252"):
        try:
            data.decode(encoding)
        except UnicodeDecodeError:
            continue
        return b"", encoding
    return b"", "latin-1"


def decode(data: bytes) -> str:
    """Return the text of a file in any common encoding, with plain line ends."""
    bom, encoding = sniff_encoding(data)
    text = data[len(bom) :].decode(encoding, "replace").lstrip("\ufeff").rstrip("\x1a")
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
