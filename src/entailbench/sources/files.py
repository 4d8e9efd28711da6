"""Finds a suite's source files: on disk if they are there, and by download only if not."""

import gzip
import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from entailbench.core.errors import UserError
from entailbench.core.files import file_digest, replacing
from entailbench.core.progress import log
from entailbench.core.text_files import as_utf8, encoding_of
from entailbench.validation.sections import Download

DOWNLOAD_SECONDS = 60


class SourceFile(NamedTuple):
    name: str  # Its path or URL.
    content: bytes


class NotOnDisk(Exception):
    """A source would have to be downloaded, which the reader may not do. The message is its URL."""


@dataclass(frozen=True)
class SourceReader:
    """Reads the files that a config names. A URL's file is sought by its checksum in `store` and in `source_dirs`."""

    source_dirs: Sequence[str] = ()
    store: Path = Path("store")
    may_download: bool = True
    may_write: bool = False  # Whether a download is kept in the store.
    only: Sequence[str | Download] | None = None  # If given, the files that the workflow tracks. No other may be read.
    encoding: str | None = None  # If given, text files are rewritten from it to UTF-8.
    folder: Path = Path()  # Where relative paths start.

    def read(self, entries: Sequence[str | Download]) -> list[SourceFile]:
        if self.only is not None and (others := [entry for entry in entries if entry not in self.only]):
            raise UserError(f"A change to {others[0]} would go unnoticed. Add it to the suite's `source_files()`.")
        files = (
            SourceFile(e, (self.folder / e).read_bytes()) if isinstance(e, str) else self._fetch(e) for e in entries
        )
        return [SourceFile(name, as_utf8(name, content, self.encoding)) for name, content in files]

    def _fetch(self, entry: Download) -> SourceFile:
        """Reads a URL's content from a local file with the right checksum, or else downloads it."""
        kept = self.store / "downloads" / entry.sha256
        for path in _possible_copies(entry.url, [kept], self.source_dirs):
            with suppress(OSError):
                if file_digest(path) == entry.sha256:
                    log.info("Found %s at %s", entry.url, path)
                    return SourceFile(entry.url, path.read_bytes())
        if not self.may_download:
            raise NotOnDisk(entry.url)
        content = _download(entry.url, entry.sha256)
        if self.may_write:
            with replacing(kept) as draft:
                draft.write_bytes(content)
        return SourceFile(entry.url, content)


def _download(url: str, sha256: str) -> bytes:
    import requests  # It is slow to import, and few runs download anything.

    log.info("Downloading %s", url)
    try:
        response = requests.get(url, timeout=DOWNLOAD_SECONDS)
        response.raise_for_status()
    except requests.RequestException as error:
        cause = f"HTTP {error.response.status_code}" if error.response is not None else type(error).__name__
        raise UserError(
            f"Could not download {url} ({cause}). Get the file another way, and list its folder in `source_dirs`."
        ) from None
    if (found := hashlib.sha256(response.content).hexdigest()) != sha256:
        raise UserError(f"{url} has the checksum {found}, not {sha256}. If you trust the new file, update `sha256`.")
    return response.content


def _possible_copies(url: str, first: Sequence[Path], folders: Sequence[str]) -> Iterator[Path]:
    """Yields `first`, then the folders' files. Those with the URL's name come early, so few need hashing."""
    yield from first
    paths = [Path(top, name) for folder in folders for top, _, names in os.walk(folder) for name in names]
    name = url.rsplit("/", 1)[-1]
    yield from (path for path in sorted(paths, key=lambda path: (path.name != name, path)) if path.is_file())


def suffix_of(path: Path) -> str:
    """Returns the file's suffix in lower case, ignoring a final ".gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_start(path: Path) -> str:
    """Returns the file's first megabyte as text, for a guess at its kind. Returns "" if the path is not a file."""
    if not path.is_file():
        return ""
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file, suppress(OSError, EOFError):
        start = file.read(1_000_000)
        return start.decode(encoding_of(start), errors="replace")
    return ""


def language_lines(text: str) -> list[str]:
    """Returns a config line that names the commonest language of an RDF text, if few of its texts are in English."""
    found = re.findall(r"""(?:["']@|xml:lang=["']|"@language": *")([a-zA-Z]{2,3})\b""", text)
    tags = Counter(tag.lower() for tag in found)
    return [f'language: "{tag}"' for tag, count in tags.most_common(1) if tags["en"] < count / 4]
