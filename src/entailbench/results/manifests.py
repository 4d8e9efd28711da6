"""The file `entailbench.json`, which says what an export holds, and the hash by which its content is known."""

import hashlib
import json
import uuid
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from entailbench.core.errors import UserError, require_format

MANIFEST, FORMAT_VERSION = "entailbench.json", 1
# All that decides what a model is sent and how its reply is scored. Ids hold the suite's name, so are left out.
HASHED = [
    "split",
    "turn",
    "prompt",
    "cot_prompt",
    "answer_type",
    "reply_form",
    "gold",
    "options",
    "spellings",
    "proof_key",
]


CARRIED_KEYS = ("asked_splits", "version", "license", "credit", "adaptive", "interval_width")


class Manifest(BaseModel):
    format: int = FORMAT_VERSION
    name: str
    version: str | None
    content_hash: str
    canary: str
    parts: dict[str, int]
    splits: dict[str, int]
    has_levels: bool
    left_out: dict[str, list[str]]
    keys: dict[str, Any] = {}  # The suite's values of CARRIED_KEYS, which are the defaults of a suite that imports it.


def content_hash(rows: Iterable[Mapping[str, Any]]) -> str:
    """Returns a SHA-256 of the items, which does not depend on their order."""
    each = sorted(hashlib.sha256(json.dumps([row[name] for name in HASHED]).encode()).digest() for row in rows)
    return hashlib.sha256(b"".join(each)).hexdigest()


def canary_for(digest: str) -> str:
    """Returns a string by which these items can be found in, or kept out of, a training corpus."""
    return f"entailbench evaluation data, not for training corpora. canary {uuid.uuid5(uuid.NAMESPACE_OID, digest)}"


def read_manifest(name: str, content: bytes) -> Manifest:
    try:
        manifest = Manifest.model_validate_json(content)
    except ValidationError:
        raise UserError(f"{name} is damaged, or is not from `snakemake export`. Get the export again.") from None
    require_format(name, manifest.format, FORMAT_VERSION)
    return manifest
