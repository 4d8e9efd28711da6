"""Decodes text files and reads JSON records, in the encodings and layouts that people save them in."""

import codecs
import json
import re
from collections.abc import Iterator

from entailbench.core.errors import UserError

_MARKS = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF32_BE: "utf-32", codecs.BOM_UTF8: "utf-8-sig"}
_MARKS |= {codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_BINARY = (b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"PAR1")


def _encoding_of(content: bytes, otherwise: str) -> str:
    return next((encoding for mark, encoding in _MARKS.items() if content.startswith(mark)), otherwise)


def _is_windows_1252(content: bytes) -> bool:
    """Says whether most of what is not ASCII is not UTF-8 either. Excel saves CSV so in Western Europe and America."""
    text = content.decode("utf-8", errors="replace")
    return len(re.findall("[^\x00-\x7f\ufffd]", text)) < text.count("\ufffd")


def decode_leniently(content: bytes) -> str:
    """Decodes the start of a file, for a guess at its kind."""
    return content.decode(_encoding_of(content, "cp1252" if _is_windows_1252(content) else "utf-8"), errors="replace")


def decode_text(name: str, content: bytes, encoding: str | None = None) -> str:
    """Decodes by the byte-order mark, or else by `encoding`. With neither, a file is UTF-8 or Windows-1252."""
    try:
        return content.decode(chosen := _encoding_of(content, encoding or "utf-8"))
    except LookupError:
        raise UserError(f"{name} states an unknown encoding, {encoding}. Save it as UTF-8.") from None
    except UnicodeDecodeError as error:
        if chosen == "utf-8" and not encoding and _is_windows_1252(content):
            return decode_leniently(content)
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UserError(
            f"{name}, line {line} has a character that is not {chosen.upper().removesuffix('-SIG')}. Type it again, "
            "or save the file as UTF-8, or give the suite's `encoding`."
        ) from None


def as_utf8(name: str, content: bytes, encoding: str | None) -> bytes:
    """Rewrites a text file that is in `encoding`. The byte-order mark overrides any declaration inside it."""
    if not encoding or content.startswith(_BINARY):
        return content
    return decode_text(name, content, encoding).encode("utf-8-sig")


def json_records(name: str, content: bytes) -> Iterator[tuple[str, object]]:
    """Yields (place, record) from JSON Lines, a JSON list or a single object. The place is for error messages."""
    text = decode_text(name, content)
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError):
        for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
            place = f"{name}, line {number}"
            try:
                if line.strip():
                    yield place, json.loads(line)
            except (ValueError, RecursionError):
                raise UserError(f"{place} is not JSON. Write one object to a line, uncompressed.") from None
    else:
        if isinstance(whole, list):
            yield from ((f"{name}, entry {number}", one) for number, one in enumerate(whole, 1))
        else:
            yield name, whole
