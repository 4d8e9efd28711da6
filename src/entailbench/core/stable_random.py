"""A random generator whose draws seldom change when something is added to what they are drawn from."""

import hashlib
import random
from collections import Counter
from collections.abc import Hashable, MutableSequence, Sequence
from typing import Any

import numpy as np

from entailbench.core import seeds


def _hash(value: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(getattr(value, "id", value)).encode(), digest_size=8).digest())


class StableRandom(random.Random):
    """Draws by lottery: each element gets a ticket from a hash of its id, or else its repr, and the best ticket wins.

    A new element therefore changes only the draws that it wins. `restart` keeps a changed draw from changing the next.
    """

    def __init__(self, *purpose: object) -> None:
        super().__init__(0)
        self._purpose = purpose
        self._hashes: dict[Hashable, int] = {}
        self.restart()

    def restart(self, *draw: object) -> None:
        self._salt = int(seeds.digest(self._purpose, draw)[:16], 16)
        self._uses: Counter[bytes] = Counter()
        self.seed(self._salt)

    def _known_hash(self, element: Any) -> int:
        if isinstance(element, tuple):
            return _hash([self._known_hash(part) for part in element])
        if not isinstance(name := getattr(element, "id", element), str):
            return _hash(name)
        return self._hashes.get(name) or self._hashes.setdefault(name, _hash(name))

    def _tickets(self, population: Sequence[Any], rows: int) -> np.ndarray:
        """Returns a row of numbers between 0 and 1 for each of `rows` lotteries."""
        hashes = np.array([self._known_hash(element) for element in population], dtype=np.uint64)
        first = self._uses[same := hashes.tobytes()]
        self._uses[same] += rows
        mixed = (np.arange(first + 1, first + rows + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15))[:, None]
        mixed = mixed + (hashes ^ np.uint64(self._salt))
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):  # SplitMix64's finalizer.
            mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
        tickets: np.ndarray = ((mixed >> np.uint64(12)) + 0.5) / 2**52
        return tickets

    def choices(self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1) -> list[Any]:
        waits = -np.log(self._tickets(population, k)) / np.asarray(weights or 1)
        return [population[at] for at in waits.argmin(axis=1).tolist()]

    def choice(self, seq: Any) -> Any:
        return self.choices(seq)[0]

    def sample(self, population: Any, k: int, *, counts: Any = None) -> list[Any]:
        return [population[at] for at in self._tickets(population, 1)[0].argsort(kind="stable")[:k].tolist()]

    def shuffle(self, x: MutableSequence[Any]) -> None:
        x[:] = self.sample(x, len(x))
