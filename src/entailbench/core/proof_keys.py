"""What the grader of a proof knows about an item. The column `proof_key` holds it as JSON."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

OWL, SEARCH, RULES = "owl", "search", "rules"


class ProofKey(NamedTuple):
    """`statements` and `goal` are in the item's `logic`: axioms and a triple, or lists of formulas and a claim.

    `reference` has the numbers of one minimal proof. If a no needs a counterexample, `counterexample` is one, and
    `names` says what each word in it stands for. `given` has the formulas that the question itself supplies.
    """

    logic: str
    statements: Sequence[Any]
    goal: Any
    reference: Sequence[int] = ()
    counterexample: str | None = None
    names: Mapping[str, Any] = {}
    given: Sequence[Any] = ()

    def to_json(self) -> str:
        return json.dumps(self, separators=(",", ":"))


@lru_cache(maxsize=32)
def read_key(text: str) -> ProofKey:
    return ProofKey(*json.loads(text))
