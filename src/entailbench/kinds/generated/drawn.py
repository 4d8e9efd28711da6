"""Builds a deductive problem that has rules of its own. Its decoys are harmless by construction."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from entailbench.kinds.generated import axioms as owl
from entailbench.kinds.generated import decoys
from entailbench.kinds.generated.grammar import Grammar, Palette
from entailbench.kinds.generated.growth import Tree
from entailbench.kinds.generated.names import Names
from entailbench.kinds.generated.puzzle import Strand, World, shares_of_work
from entailbench.kinds.generated.weaving import LANES, Weave
from entailbench.logic.bounded.careless import has_side_condition
from entailbench.logic.certificates.forms import Atom
from entailbench.logic.owl.terms import CLASS, PROPERTY, Term, walk

VERDICT_ROOM = 10  # Statements that keep the proof a small share when a ternary question adds its step.


class _Idle(NamedTuple):
    """Names that help no proof. The `rivals` are stated, the `empty` classes are not, and `dead_ends` lead nowhere."""

    links: Sequence[Term]
    rivals: Sequence[Term]
    empty: Sequence[Term]
    dead_ends: Sequence[Term]


def drawn_world(skill: str, work: int, rng: random.Random) -> World:
    names, shares = Names(rng), shares_of_work(skill, work, rng)
    goal, palette = names.named_class(), Palette.draw(skill, min(shares), rng)
    classes = [[names.named_class() for _ in range(size)] for size in (LANES - 1, 2, 2)]
    idle = _Idle([names.link() for _ in range(LANES - 1)], *classes)
    rules, strands = list[Term](), list[Strand]()
    for share in shares:
        grammar = Grammar(palette, goal, share, names, rng)
        tree = Tree(grammar, goal.value, skill, share, rng)
        weave = Weave(tree, next(reversed(tree.facts)), names, rng, grammar.folded, grammar.leading_on)
        near_misses = _near_misses(grammar, tree, idle, rng)
        facts = _guards(weave, grammar, idle, rng)
        links = [link.value for link in idle.links]
        while (lacking := decoys.shortfall(weave, len(facts) + len(near_misses)) + VERDICT_ROOM) > 0:
            facts += decoys.padding(weave, weave.spine, lacking, set(facts), links, rng)
            links.append(names.link().value)
        rules += [*tree.axioms, *near_misses]
        strands.append(Strand(weave, facts, [rival.value for rival in idle.rivals]))
    return World.of("drawn rules", names, list(dict.fromkeys(rules)), strands)


def _guards(weave: Weave, grammar: Grammar, idle: _Idle, rng: random.Random) -> list[Atom]:
    """Guards the name of one link, the direction of one, and one side condition. The other links get one decoy each."""
    links = [link for link in weave.spine if link[0] in grammar.guarded]
    rng.shuffle(links)
    facts = decoys.renamed(weave, links[0], [link.value for link in idle.links])
    facts += decoys.reversed_link(weave, links[-1])
    for link in links[1:-1]:
        facts += decoys.reversed_link(weave, link, [rng.choice(decoys.SHIFTS)])
    if any(map(has_side_condition, weave.tree.axioms)):
        at = next(at for at in range(1, len(weave.spine)) if decoys.side_facts(weave, at))
        spoiled = decoys.side_facts_renamed(weave, at, rng.choice(idle.dead_ends).value, rng.choice(idle.links).value)
        facts += decoys.bypass(weave, at, spoiled)
    return facts


def _near_misses(grammar: Grammar, tree: Tree, idle: _Idle, rng: random.Random) -> list[Term]:
    """Returns rules like the proof's that start from a class with no member, or lead to one of no use."""
    steps = [
        (axiom, Term(CLASS, (), move.body[-1][0]), Term(CLASS, (), move.head[0]))
        for (move,) in grammar.moves.values()
        for axiom in move.axioms
        if axiom in tree.axioms and any(part.value == move.body[-1][0] for part in walk(axiom))
    ]
    rules = []
    for number in range(LANES - 1 + len(steps) // 3):
        axiom, start, result = rng.choice(steps)
        changes = {part: idle.links[number % len(idle.links)] for part in walk(axiom) if part.kind == PROPERTY}
        is_into_proof = result in walk(axiom) and rng.random() < 0.5
        if is_into_proof:
            changes[start] = rng.choice(idle.empty)
        else:
            changes[start] = idle.rivals[number] if number < len(idle.rivals) else start
            changes |= {part: rng.choice(idle.dead_ends) for part in walk(axiom.args[1]) if part.kind == CLASS}
        rules.append(owl.replaced(axiom, changes))
    return rules
