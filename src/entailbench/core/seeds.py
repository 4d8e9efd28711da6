"""Randomness that depends on the seed and a purpose, and on nothing else."""

import hashlib
import json
import random

_JSON = json.JSONEncoder(sort_keys=True, separators=(",", ":"))


def digest(*parts: object) -> str:
    """Returns a SHA-256 of JSON-like values that is the same on every machine and under every hash seed."""
    return hashlib.sha256(_JSON.encode(parts).encode()).hexdigest()


def generator(*parts: object) -> random.Random:
    """Returns a random generator seeded by a hash of the parts, so that neighbouring seeds are unrelated."""
    return random.Random(int(digest(*parts), 16))
