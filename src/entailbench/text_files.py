"""Text as people save it."""

import codecs


def decoded(content: bytes) -> str:
    """UTF-16 if a byte-order mark says so, else UTF-8, else Windows-1252."""
    try:
        return content.decode("utf-16" if content[:2] in (codecs.BOM_LE, codecs.BOM_BE) else "utf-8-sig")
    except UnicodeError:
        return content.decode("cp1252", errors="replace")
