"""Grades the statements that a yes cites, and the counterexample that a no gives."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from entailbench.answers.citations import cited_ranges, counterexample_words
from entailbench.answers.proof_checks import checker_for
from entailbench.core.proof_keys import read_key


class Grade(NamedTuple):
    """`is_valid` is None where nothing but the label is asked for. `note` says what was wrong or spare."""

    score: float
    is_valid: bool | None
    note: str | None = None


def _listed(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers[:20])) + (f" and {len(numbers) - 20} more" if numbers[20:] else "")


@lru_cache(maxsize=256)
def _grade_citations(key_text: str, cited: frozenset[int]) -> Grade:
    key = read_key(key_text)
    needed, count = key.reference, len(key.statements)
    if not cited.issuperset(needed):
        if not (checker := checker_for(key)).proves(sorted(cited)):
            lacking = _listed(sorted(set(needed) - cited))
            return Grade(0.0, False, f"The cited statements do not prove it. One proof also needs {lacking}.")
        needed = checker.minimal(sorted(cited))
    if not (spare := sorted(cited.difference(needed))):
        return Grade(1.0, True)
    # The second share makes citing everything worthless even where the proof is most of the context.
    score = min(len(needed) / len(cited), (count - len(cited)) / (count - len(needed)))
    return Grade(score, True, f"The proof holds without {_listed(spare)}.")


def grade(key_text: str, is_yes: bool, reply: str) -> Grade:
    """Grades what a reply gives for its label, which must be the right one."""
    key = read_key(key_text)
    if not is_yes:
        if key.counterexample is None:
            return Grade(1.0, None)
        words = counterexample_words(reply, key.names)
        fault = "No counterexample is given." if words is None else checker_for(key).fault_in(words)
        return Grade(0.0 if fault else 1.0, not fault, fault)
    if (ranges := cited_ranges(reply)) is None:
        return Grade(0.0, False, "No proof is given.")
    if not all(1 <= low <= high <= len(key.statements) for low, high in ranges):
        return Grade(0.0, False, f"It cites a statement that is not among the {len(key.statements)}.")
    return _grade_citations(key_text, frozenset(n for low, high in set(ranges) for n in range(low, high + 1)))
