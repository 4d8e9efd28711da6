"""Finds the files that come with entailbench, and hashes and replaces files."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries config/, resources/ and workflow/ inside the package; a checkout has them at its top.
BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]


def resource(name: str) -> str:
    """Returns the path of the project's own copy of a resource, or else of the one that came with entailbench."""
    return name if Path(name).exists() else str(BUNDLED / name)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft to write, and then renames it to `path`, so that nobody reads half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    yield (draft := path.with_suffix(f".{os.getpid()}.part"))
    draft.replace(path)
