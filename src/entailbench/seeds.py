"""Randomness that depends on the seed and a purpose, and on nothing else."""

import hashlib
import json
import random


def digest(*parts: object) -> str:
    """A SHA-256 of JSON-like values that is the same on every machine and under every hash seed."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def generator(*parts: object) -> random.Random:
    """A private generator. Hashing keeps neighbouring seeds and different purposes unrelated."""
    return random.Random(int(digest(*parts), 16))
