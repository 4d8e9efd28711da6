"""Randomness that depends on the seed and a purpose, and on nothing else."""

import hashlib
import json
import random

_JSON = json.JSONEncoder(sort_keys=True, separators=(",", ":"))


def digest(*parts: object) -> str:
    """A SHA-256 of JSON-like values that is the same on every machine and under every hash seed."""
    return hashlib.sha256(_JSON.encode(parts).encode()).hexdigest()


def generator(*parts: object) -> random.Random:
    """A private generator. Hashing keeps neighbouring seeds and different purposes unrelated."""
    return random.Random(int(digest(*parts), 16))
