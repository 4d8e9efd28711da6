"""Decodes text files and reads JSON records, in the encodings and layouts that people save them in."""

import codecs
import json
import re
from collections.abc import Iterator

from entailbench.core.errors import UserError


def decode_leniently(content: bytes) -> str:
    """Decodes the bytes as UTF-16 if a byte-order mark says so, or else as UTF-8, or failing that as Windows-1252."""
    try:
        return content.decode("utf-16" if content[:2] in (codecs.BOM_LE, codecs.BOM_BE) else "utf-8-sig")
    except UnicodeError:
        return content.decode("cp1252", errors="replace")


def decode_text(name: str, content: bytes) -> str:
    """Decodes leniently, but refuses UTF-8 with a few bad bytes: as Windows-1252, all its accents would be garbled."""
    try:
        content.decode("utf-8")
    except UnicodeDecodeError as error:
        text = content.decode("utf-8", errors="replace")
        if content[:2] not in (codecs.BOM_LE, codecs.BOM_BE) and len(re.findall("[\x80-\ufffc]", text)) >= text.count(
            "\ufffd"
        ):
            line = content.count(b"\n", 0, error.start) + 1
            raise UserError(
                f"{name}, line {line} has a character that is not UTF-8, as the rest is. Type it again."
            ) from None
    return decode_leniently(content)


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
