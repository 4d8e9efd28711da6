"""Decodes text files and reads JSON records, in the encodings and layouts that people save them in."""

import codecs
import json
import re
from collections.abc import Iterator

from entailbench.core.errors import UserError

_MARKS = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF32_BE: "utf-32", codecs.BOM_UTF8: "utf-8-sig"}
_MARKS |= {codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
BINARY = (b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"PAR1")


class Undecodable(UserError):
    """A file is not in the encoding in which it was read. `likely` is the one that its bytes suggest, if any."""

    def __init__(self, place: str, tried: str, content: bytes, is_source: bool) -> None:
        import chardet

        found = chardet.detect(
            content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content), prefer_superset=True
        )["encoding"]
        self.likely = found.lower() if found and codecs.lookup(found).name != codecs.lookup(tried).name else None
        fix = "Type it again, or save the file as UTF-8."
        if is_source and self.likely and not content.startswith(tuple(_MARKS)):
            fix = f"If the file is in {self.likely}, as it seems, set the suite's `encoding: {self.likely}`. If not, "
            fix += "set the right one, or save the file as UTF-8."
        super().__init__(f"{place} has a character that is not {tried.upper().removesuffix('-SIG')}. {fix}")


def encoding_of(content: bytes, otherwise: str = "utf-8") -> str:
    return next((encoding for mark, encoding in _MARKS.items() if content.startswith(mark)), otherwise)


def decode_text(name: str, content: bytes, encoding: str | None = None, *, is_source: bool = True) -> str:
    """Decodes by the byte-order mark, or else by `encoding`, or else as UTF-8.

    Only a suite's source has the config key `encoding`, so only then does an error name that key.
    """
    chosen = encoding_of(content, encoding or "utf-8")
    try:
        text = content.decode(chosen)
    except LookupError:
        raise UserError(f"{name} states an unknown encoding, {encoding}. Save it as UTF-8.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Undecodable(f"{name}, line {line}", chosen, content, is_source) from None
    if "\n\0" in text or "\0\n" in text:  # UTF-16 with no mark is often valid UTF-8.
        raise Undecodable(f"{name}, line 1", chosen, content, is_source)
    return text


def as_utf8(name: str, content: bytes, encoding: str | None) -> bytes:
    """Rewrites a text file that is in `encoding`. The byte-order mark overrides any declaration inside it."""
    if not encoding or content.startswith(BINARY):
        return content
    return decode_text(name, content, encoding).encode("utf-8-sig")


def json_records(name: str, content: bytes, *, is_source: bool = True) -> Iterator[tuple[str, object]]:
    """Yields (place, record) from JSON Lines, a JSON list or a single object. The place is for error messages."""
    text = decode_text(name, content, is_source=is_source)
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
