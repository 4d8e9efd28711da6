"""Guesses from how a problem's facts hang together, without applying a rule."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array, identity
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import spsolve

from entailbench.logic.bounded.horn import rules_of, stated_atoms
from entailbench.logic.certificates.forms import DIFFERENT, SAME, Atom
from entailbench.logic.owl.terms import Term

LEAK, TIE = 0.01, 1e-6  # The share of the walk that is lost at each individual, and how near two scores are alike.


def nearest(axioms: Sequence[Term], claims: Sequence[Atom], with_every_link: bool = False) -> list[Atom]:
    """Returns the claims whose individuals a random walk meets most, from where a proof would have to start.

    That is the subject of a link that is asked, or else the individuals of the rarest predicate. Predicates from which
    no rule leads to the claims are left out first. The walk follows links in both directions.
    """
    atoms = [atom for axiom in axioms for atom in stated_atoms(axiom) if atom[0] != DIFFERENT]
    rules = [rule for axiom in axioms if not stated_atoms(axiom) for rule in rules_of(axiom)]
    useful, count = {SAME, *(claim[0] for claim in claims)}, 0
    while len(useful) > count:
        count = len(useful)
        useful |= {one[0] for rule in rules if any(head[0] in useful for head in rule.head) for one in rule.body}
    subjects = defaultdict(list)
    for name, subject, _ in (atom for atom in atoms if atom[0] in useful):
        subjects[name].append(subject)
    fewest = min(map(len, subjects.values()), default=0)
    starts = [claims[0][1]] if claims[0][2] else [one for own in subjects.values() if len(own) == fewest for one in own]
    links = [atom[1:] for atom in atoms if atom[2] and (with_every_link or atom[0] in useful)]
    scores = _visits(links, starts, [claim[2] or claim[1] for claim in claims])
    return [claim for claim, score in zip(claims, scores, strict=True) if score > (1 - TIE) * max(scores)]


def _visits(links: Sequence[tuple[str, str]], starts: Sequence[str], ends: Sequence[str]) -> list[float]:
    everyone = sorted({*starts, *ends, *(end for link in links for end in link)})
    number, size = {one: at for at, one in enumerate(everyone)}, len(everyone)
    pairs = np.array([[number[a], number[b]] for a, b in links], dtype=int).reshape(-1, 2)
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(size, size))
    sources = np.bincount([number[one] for one in starts], minlength=size).astype(float)
    visits = np.atleast_1d(spsolve((laplacian(graph + graph.T) + LEAK * identity(size)).tocsc(), sources))
    return [float(visits[number[one]]) for one in ends]
