"""Guards a proof that was grown from a source's rules. They are not ours to shape, so each decoy is tried out."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from entailbench.kinds.generated import decoys
from entailbench.kinds.generated.axioms import assertion, assertions
from entailbench.kinds.generated.names import Names
from entailbench.kinds.generated.puzzle import Strand
from entailbench.kinds.generated.tbox import Implications, TBox
from entailbench.kinds.generated.weaving import LANES, Weave
from entailbench.logic.bounded import careless
from entailbench.logic.bounded.careless import CLASS_NAME, DIRECTION, PROPERTY_NAME, SIDE_CONDITION, Careless
from entailbench.logic.bounded.chase import Chase
from entailbench.logic.bounded.horn import NONE, rules_of
from entailbench.logic.bounded.nearness import nearest
from entailbench.logic.certificates.forms import Atom
from entailbench.logic.owl.terms import Term

NEARNESS = "nearness"
MOST_TRIALS, MOST_LINKS = 24, 8  # For each feature: the decoys that are tried, and the links that they lie beside.
PADDING_TRIALS = 12


class Guard:
    """Finds decoys for one weave. `unguarded` names each feature that a reasoner can still ignore and do well."""

    def __init__(
        self, weave: Weave, rules: Sequence[Term], tbox: TBox, names: Names, rng: random.Random, is_set: bool
    ) -> None:
        """If the question `is_set`, it is about everyone, so a decoy may bring candidates of its own."""
        self._weave, self._tbox, self._names, self._rng = weave, tbox, names, rng
        self.rules, self._decoys, self._rivals = list(rules), list[Atom](), list[str]()
        predicate, subject, target = weave.tree.goal
        asked = weave.places[subject][0]
        self._further = weave.new_place() if is_set else ()
        candidates = *weave.candidates, *self._further
        self._claims = [(predicate, asked, one) if target else (predicate, one, "") for one in candidates]
        self._implications = Implications(tbox)
        self._implications.admit([*weave.facts, *(weave.copies(weave.deepest) if weave.deepest else ())], True)
        self._idle_links = [names.link().value for _ in range(LANES - 1)]
        self._links = rng.sample(weave.spine, min(len(weave.spine), MOST_LINKS))
        self.unguarded: list[str] = []

    @property
    def strand(self) -> Strand:
        return Strand(self._weave, self._decoys, self._rivals)

    def _axioms(self, more: Iterable[Atom]) -> list[Term]:
        deepest = self._weave.deepest_facts(0, self._rivals) if self._rivals else []
        return [*self.rules, *assertions((*self._weave.facts, *deepest, *self._decoys, *more))]

    def has_one_answer(self, more: Iterable[Atom] = ()) -> bool:
        return Careless(self._axioms(more), None).derived(self._claims) == self._claims[:1]

    def _is_hidden(self, feature: str, more: Iterable[Atom] = ()) -> bool:
        axioms = self._axioms(more)
        if feature == NEARNESS:
            return all(len(nearest(axioms, self._claims, is_whole)) >= LANES for is_whole in (False, True))
        return len(Careless(axioms, feature).derived(self._claims)) >= LANES

    def _try(self, facts: Sequence[Atom], feature: str | None = None) -> bool:
        """Keeps the facts if they leave the answer alone, and guard the feature."""
        is_good = (
            self._implications.admit(facts, False, is_trial=True)
            and (not feature or self._is_hidden(feature, facts))
            and self.has_one_answer(facts)
            and (feature == NEARNESS or NEARNESS in self.unguarded or self._is_hidden(NEARNESS, facts))
        )
        if is_good:
            self._implications.admit(facts, False)
            self._decoys += facts
        return is_good

    def choose_rivals(self) -> None:
        """Chooses the other lanes' deepest facts. The source's predicates come with the rules that they set off."""
        deepest = self._weave.deepest
        if not deepest:
            return
        new = self._names.link if deepest[2] else self._names.named_class
        self._rivals = [new().value for _ in range(LANES - 1)]
        known = [name for name in self._tbox.predicates(bool(deepest[2])) if name != deepest[0]]
        # A rival need not fit the deepest fact, but must fit all else that is said of its individuals.
        others, place = Implications(self._tbox), 0
        others.admit([atom for atom in self._weave.tree.facts if atom != deepest], True)
        for name in self._rng.sample(known, min(len(known), MOST_TRIALS)):
            rival = (name, *deepest[1:])
            if place == len(self._rivals):
                break
            if not others.admit([rival], False, is_trial=True):
                continue
            before = self._rivals[place], self.rules
            set_off = [step.axiom for step in Chase([*self._tbox.plain, assertion(rival)]).steps if step.axiom]
            features = careless.features_of(self.rules)
            fitting = [axiom for axiom in set_off if careless.features_of([axiom]) <= features]
            self._rivals[place] = name
            self.rules = list(dict.fromkeys([*self.rules, *fitting[: len(self._weave.tree.axioms)]]))
            if self.has_one_answer():
                self._implications.admit(self._weave.copies(rival), True)
                place += 1
            else:
                self._rivals[place], self.rules = before

    def add_guards(self) -> None:
        """Guards against nearness first. No later decoy is kept that would undo that."""
        features = careless.features_of(self.rules) | {NEARNESS}
        ways = {
            NEARNESS: self._joining,
            DIRECTION: self._turned,
            SIDE_CONDITION: self._without_side,
            PROPERTY_NAME: self._other_names,
            CLASS_NAME: self._without_side,
        }
        for feature in (one for one in ways if one in features):
            trials = islice(ways[feature](), MOST_TRIALS)
            if not (self._is_hidden(feature) or any(self._try(facts, feature) for facts in trials)):
                self.unguarded.append(feature)

    def add_forks(self) -> None:
        """Adds decoys that are one-to-one, as the proof's links are. A guard can be told by its many links."""
        weave, shifts = self._weave, [2, 1, 2, 1]
        for at in self._inner_nodes()[:MOST_LINKS]:
            for link in weave.spine[at - 1 : at + 1] if shifts else ():
                if self._try(decoys.bypass(weave, at, decoys.turned([link]), [((0,), (shifts[-1],))])):
                    shifts.pop()
                    break

    def add_padding(self) -> None:
        """Adds decoys until the proof is a small share of the context. The source's own names are tried first."""
        weave, names = self._weave, self._shown_links()

        def lacking() -> int:
            return decoys.shortfall(weave, len(self._decoys) + len(self.rules) - len(weave.tree.axioms))

        def padding(count: int, among: Sequence[str], beside: Sequence[Atom]) -> list[Atom]:
            return decoys.padding(weave, beside, count, {*weave.facts, *self._decoys}, among, self._rng)

        for _ in range(PADDING_TRIALS if names else 0):
            if lacking() > 0:
                self._try(padding(1, [self._rng.choice(names)], weave.spine))
        while lacking() > 0:
            self._decoys += padding(lacking(), self._idle_links, [("", node, node) for node in weave.nodes])
            self._idle_links.append(self._names.link().value)

    def _shown_links(self) -> list[str]:
        patterns = (pattern for axiom in self.rules for rule in rules_of(axiom) for pattern in rule.body)
        return sorted({name for name, _, target in patterns if target != NONE} & {*self._tbox.predicates(True)})

    def _inner_nodes(self) -> list[int]:
        inner = list(range(1, len(self._weave.spine)))
        return self._rng.sample(inner, len(inner))

    def _off_the_spine(self) -> list[Atom]:
        """Returns the links at the spine's last node that are not on the spine, with the deepest fact if it is one."""
        weave = self._weave
        return [atom for atom in (weave.deepest, *decoys.side_facts(weave, len(weave.spine))) if atom and atom[2]]

    def _false_branches(self, spoil: Callable[[int], dict[Atom, Atom]]) -> Iterator[list[Atom]]:
        """Yields copies of the proof's end, the shortest first. `spoil` is given the number of its first node."""
        for at in reversed(range(0 if self._further else 1, len(self._weave.nodes)) if self._weave.deepest else ()):
            if spoiled := spoil(at):
                yield decoys.false_branch(self._weave, at, spoiled, None if at else self._further)

    def _turned(self) -> Iterator[list[Atom]]:
        weave, turned = self._weave, decoys.turned
        yield from (decoys.reversed_link(weave, link) for link in self._links[: MOST_LINKS // 2])
        if weave.deepest and weave.deepest[2]:
            yield decoys.reversed_link(weave, weave.deepest, [1])
        yield from islice(self._false_branches(lambda at: turned(weave.spine[at - 1 : at] or self._off_the_spine())), 4)
        for at in self._inner_nodes():
            for link in weave.spine[at - 1 : at + 1]:
                yield from (decoys.bypass(weave, at, turned([link]), one) for one in (decoys.SEPARATE, decoys.SHARED))

    def _without_side(self) -> Iterator[list[Atom]]:
        weave, stand_ins = self._weave, (self._names.named_class().value, self._idle_links[0])

        def spoiled(at: int) -> dict[Atom, Atom]:
            return decoys.side_facts_renamed(weave, at, *stand_ins)

        for at in islice(filter(spoiled, self._inner_nodes()), MOST_LINKS):
            yield from (decoys.bypass(weave, at, spoiled(at), one) for one in (decoys.SEPARATE, decoys.SHARED))
        yield from self._false_branches(spoiled)

    def _joining(self) -> Iterator[list[Atom]]:
        """Yields decoys that have only names which the rules use."""
        weave = self._weave
        pairs = [(link, name) for link in self._links for name in self._shown_links()]
        yield from islice(self._turned(), MOST_TRIALS // 2)
        for link, name in self._rng.sample(pairs, min(len(pairs), MOST_TRIALS // 4)):
            yield decoys.renamed(weave, link, [name] * (LANES - 1))
            yield decoys.reversed_link(weave, (name, *link[1:]))

    def _other_names(self) -> Iterator[list[Atom]]:
        known = self._tbox.predicates(True)
        for link in self._links[:3] if len(known) >= LANES else ():
            yield decoys.renamed(self._weave, link, self._rng.sample(known, LANES - 1))
        yield from (decoys.renamed(self._weave, link, self._idle_links) for link in self._links)
