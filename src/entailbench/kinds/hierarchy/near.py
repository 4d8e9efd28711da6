"""`negatives: near`: matches each yes with a no about the same parent or value, whose subject is a close relative.

Then neither the parent, nor the value, nor a word that the two names share tells a guesser the answer.
"""

from bisect import bisect
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice, product

import networkx as nx

from entailbench.core import seeds
from entailbench.core.sampling import round_robin
from entailbench.english.name_cues import share_a_word
from entailbench.kinds.hierarchy.clusters import (
    EDGE,
    INHERITANCE,
    INVERSE,
    NEGATIVE,
    TRANSITIVITY,
    Cluster,
    Rules,
    shuffled,
    shuffled_edges,
    under,
)
from entailbench.logic.theories.hierarchy import SUBCONCEPT, Link

# What the subject of a no is to its object. A nephew is asked about its uncle, and a parent gives an `inverse`.
SIBLING, NEPHEW, COUSIN, PARENT, DISTANT = "sibling", "nephew", "cousin", "parent", "distant"
_CHOICES = (NEPHEW, NEPHEW, NEPHEW, NEPHEW, SIBLING, SIBLING, COUSIN, PARENT)
_ROOT, LOOKS = "", range(3)
SPARE_RELATIVES, MOST_GENERATIONS = 40, 8
EDGES_PER_TURN, MOST_HEIRS, HIGHEST_ANCESTOR = 3, 4, 3
MOST_DENIALS = 2  # Of one subject, in strict noes. A subject that is denied often would give its answer away.
Match = list[Cluster]  # Clusters with as many yeses as noes about each parent or value.


class _Relatives:
    """Lists a concept's relatives lazily, each concept starting at its own place among them."""

    def __init__(self, rules: Rules, seed: int) -> None:
        self._parents, self._tops = rules.hierarchy.parents, rules.hierarchy.tops
        self._keys = {concept: seeds.digest("relatives", seed, concept) for concept in self._parents}
        self.children: dict[str, list[str]] = defaultdict(list)
        for concept in sorted(self._parents, key=self._keys.__getitem__):
            for parent in self._parents[concept] or [_ROOT]:
                self.children[parent].append(concept)

    def _children(self, parent: str, viewer: str) -> Iterator[str]:
        own = self.children.get(parent, [])
        start = bisect(own, self._keys[viewer], key=self._keys.__getitem__)
        return (own[(start + step) % len(own)] for step in range(len(own)))

    def _below(self, parents: Iterable[str], viewer: str) -> Iterator[str]:
        return round_robin(self._children(parent, viewer) for parent in islice(parents, self.quota(viewer)))

    def _siblings(self, concept: str, viewer: str) -> Iterator[str]:
        return (one for one in self._below(self._parents[concept] or [_ROOT], viewer) if one != concept)

    def quota(self, concept: str) -> int:
        return SPARE_RELATIVES + 2 * len(self.children.get(concept, ()))

    def _distant(self, concept: str) -> Iterator[str]:
        ancestor = concept
        for _ in range(MOST_GENERATIONS):
            generation = list(islice(self._siblings(ancestor, concept), self.quota(concept)))
            for _ in range(MOST_GENERATIONS):
                yield from generation
                generation = list(islice(self._below(generation, concept), self.quota(concept)))
            if not self._parents[ancestor]:
                return
            ancestor = self._parents[ancestor][0]

    def of(self, concept: str, kinship: str) -> Iterator[str]:
        """Cousins count only within a top-level branch."""
        parents = self._parents[concept]
        if kinship == COUSIN:
            inner = (p for p in parents if self._parents[p] and self._parents[p] != self._tops)
            return self._below(chain.from_iterable(self._siblings(p, concept) for p in inner), concept)
        if kinship == NEPHEW:
            return self._below(self._siblings(concept, concept), concept)
        if kinship == SIBLING:
            return self._siblings(concept, concept)
        return iter(parents) if kinship == PARENT else self._distant(concept)


class _Noes:
    """Hands out false facts, each at most once."""

    def __init__(self, rules: Rules, seed: int) -> None:
        self._rules, self._seed, self.relatives = rules, seed, _Relatives(rules, seed)
        self._names = {**rules.hierarchy.value_names, **rules.hierarchy.names}
        self._pools: dict[tuple[str, Link, str, bool], list[deque[str]]] = {}
        self._used: dict[str, set[Link]] = defaultdict(set)  # By subject.

    def _looks(self, subject: str, target: str) -> int:
        """Says whether the subject's name has a word of the target's (2), only one of its parents' (1), or neither."""
        name, parents = self._rules.hierarchy.labels[subject], self._rules.hierarchy.parents[subject]
        if share_a_word(name, self._names[target]):
            return 2
        return int(any(share_a_word(name, self._names[parent]) for parent in parents))

    def _pool(self, centre: str, fact: Link, kinship: str, is_strict: bool) -> list[deque[str]]:
        """Returns the relatives of `centre` that are left, by their looks beside the fact's object."""
        if (key := (centre, fact._replace(subject=""), kinship, is_strict)) not in self._pools:
            found = islice(
                self.relatives.of(centre, kinship), self.relatives.quota(centre) * (1 + 3 * (kinship == DISTANT))
            )
            owners = self._rules.hierarchy.values if kinship == DISTANT and fact.predicate != SUBCONCEPT else ()
            self._pools[key] = [deque() for _ in LOOKS]
            for one in chain(found, islice(owners, SPARE_RELATIVES)):
                self._pools[key][self._looks(one, fact.object)].append(one)
        return self._pools[key]

    def _is_usable(self, fact: Link, kinship: str) -> bool:
        rules = self._rules
        if fact in self._used[fact.subject] or rules.is_banned(fact):
            return False
        if fact.predicate != SUBCONCEPT:
            return rules.inheritance.lacks(fact.subject, fact.object)
        is_apart = kinship == PARENT or not rules.hierarchy.overlap(fact.subject, fact.object)
        return is_apart and rules.denials.allow(fact.subject, fact.object)

    def _take(self, fact: Link, centre: str, is_strict: bool) -> tuple[Cluster, deque[str]] | None:
        is_link, looks = fact.predicate == SUBCONCEPT, self._looks(fact.subject, fact.object)
        first = _CHOICES[int(seeds.digest("kinship", self._seed, fact)[:8], 16) % len(_CHOICES)]
        near = dict.fromkeys([first, NEPHEW, SIBLING, COUSIN, PARENT])
        if not is_link or INVERSE not in self._rules.families:
            del near[PARENT]
        tries, is_strict = [(kinship, looks) for kinship in near], is_strict and is_link
        if not is_strict:
            tries += [*product(near, LOOKS), (DISTANT, looks), *product([DISTANT], LOOKS)]
        for kinship, wanted in tries:
            pool = self._pool(centre, fact, kinship, is_strict)[wanted]
            while pool:
                no = fact._replace(subject=pool.popleft())
                is_worn = is_strict and len(self._used[no.subject]) >= MOST_DENIALS
                if not is_worn and self._is_usable(no, kinship):
                    self._used[no.subject].add(no)
                    return Cluster(INVERSE if kinship == PARENT else NEGATIVE, (no,)), pool
        return None

    def swapped(self, yes: Link, no: Link, is_free: Callable[[Link], bool]) -> Match:
        """If the no's subject has an edge of its own, returns that edge and the no that swaps the two parents.

        Then each of the four names is in one yes and one no, and so says nothing of the answer.
        """
        parents = self._rules.hierarchy.parents
        for parent in parents[no.subject]:
            edge, other = under(no.subject, parent), under(yes.subject, parent)
            is_alike = self._looks(*edge[::2]) == self._looks(*other[::2]) and parent not in parents[yes.object]
            if is_alike and is_free(edge) and not self._rules.is_banned(edge) and self._is_usable(other, NEPHEW):
                self._used[yes.subject].add(other)
                return [Cluster(EDGE, (edge,)), Cluster(NEGATIVE, (other,))]
        return []

    def about_subject(self, yes: Link) -> Match:
        """For an object that can have no no, such as the only top: puts the subject under a sibling, or above it."""
        siblings = islice(self.relatives.of(yes.subject, SIBLING), SPARE_RELATIVES)
        tries = chain(
            ((under(yes.subject, one), SIBLING) for one in siblings), [(under(yes.object, yes.subject), PARENT)]
        )
        for no, kinship in tries if yes.predicate == SUBCONCEPT else ():
            if (kinship == SIBLING or INVERSE in self._rules.families) and self._is_usable(no, kinship):
                self._used[no.subject].add(no)
                return [Cluster(INVERSE if kinship == PARENT else NEGATIVE, (no,))]
        return []

    def match(self, cluster: Cluster, is_strict: bool) -> Match | None:
        """Returns the cluster with its noes, or None. A strict no is near, and has the looks of its yes."""
        taken: list[tuple[Cluster, deque[str]]] = []
        for fact in cluster.facts:
            centre = fact.object if fact.predicate == SUBCONCEPT else cluster.facts[1].subject
            if not (found := self._take(fact, centre, is_strict)):
                for no, pool in reversed(taken):
                    self._used[no.facts[0].subject].remove(no.facts[0])
                    pool.appendleft(no.facts[0].subject)
                return None
            taken.append(found)
        return [cluster, *(no for no, _ in taken)]


def _chains(rules: Rules, edges: Sequence[tuple[str, str]], seed: int) -> Iterator[Cluster]:
    """Yields chains A, B, C, in which C is a few levels above B."""
    hierarchy = rules.hierarchy
    for child, middle in shuffled(edges, TRANSITIVITY, seed):
        above, generation = [], [] if child in hierarchy.ambiguous else [middle]
        for _ in range(HIGHEST_ANCESTOR):
            generation = [p for one in generation for p in hierarchy.sure_parents[one]]
            above += (generation := list(dict.fromkeys(generation))[:SPARE_RELATIVES])
        for far in shuffled(set(above) - set(hierarchy.parents[child]), TRANSITIVITY, seed, child):
            yield Cluster(TRANSITIVITY, (under(child, middle), under(middle, far), under(child, far)))


def _heirs(rules: Rules, seed: int) -> Iterator[Cluster]:
    hierarchy, link = rules.hierarchy, str(rules.hierarchy.property)
    for concept in shuffled(hierarchy.names, INHERITANCE, seed) if hierarchy.values else ():
        for value, owner in rules.inheritance.inherited(concept).items():
            yield Cluster(INHERITANCE, (under(concept, owner), Link(owner, link, value), Link(concept, link, value)))


class _Sampler:
    def __init__(self, rules: Rules, seed: int) -> None:
        self._rules, self._noes, self._chained = rules, _Noes(rules, seed), defaultdict[Link, int](int)
        self.left_over: list[Cluster] = []

    def chains(self, clusters: Iterable[Cluster]) -> Iterator[Match]:
        """Yields chains that share no link. If none has strict noes, the first is asked with any that it can get."""
        first, has_any = None, False
        for cluster in (one for one in clusters if not any(map(self._rules.is_banned, one.facts))):
            is_free = all(self._chained[f] < (1 if f.predicate == SUBCONCEPT else MOST_HEIRS) for f in cluster.facts)
            first = first or cluster
            if is_free and (found := self._noes.match(cluster, True)):
                has_any = True
                for fact in cluster.facts:
                    self._chained[fact] += 1
                yield found
        if first and not has_any:
            self.left_over.append(first)

    def edges(self, edges: Iterable[tuple[str, str]]) -> Iterator[Match]:
        """Yields the edges that have a strict no, and that no chain has asked. The others are left over."""
        taken: set[Link] = set()
        for edge in (fact for pair in edges if not self._rules.is_banned(fact := under(*pair)) and fact not in taken):
            taken.add(edge)
            if self._chained[edge] or not (found := self._noes.match(Cluster(EDGE, (edge,)), True)):
                self.left_over.append(Cluster(EDGE, (edge,)))
                continue
            twin = self._noes.swapped(edge, found[1].facts[0], lambda one: not (one in taken or self._chained[one]))
            taken.update(cluster.facts[0] for cluster in twin)
            yield found + twin

    def rest(self) -> Iterator[Match]:
        for cluster in self.left_over:
            found = self._noes.match(cluster, False)
            yield found or [cluster, *(no for fact in cluster.facts for no in self._noes.about_subject(fact))]


def draw_matches(rules: Rules, seed: int) -> Iterator[Match]:
    """Yields matches of each family in turn. Edges that have no strict no come last, so a sample has them least."""
    sampler, edges, families = _Sampler(rules, seed), shuffled_edges(rules.hierarchy, seed), rules.families
    has_chains = TRANSITIVITY in families or INHERITANCE in families
    streams = [sampler.edges(edges)] * EDGES_PER_TURN if EDGE in families or not has_chains else []
    if TRANSITIVITY in families:
        streams.append(sampler.chains(_chains(rules, edges, seed)))
    if INHERITANCE in families:
        streams.append(sampler.chains(_heirs(rules, seed)))
    for found in round_robin(streams):
        yield [cluster for cluster in found if cluster.family in families]
    yield from ([cluster for cluster in found if cluster.family in families] for found in sampler.rest())


def match_keys(matches: Collection[Match]) -> dict[Cluster, str]:
    """Gives one key to the clusters of a match, and of all the matches that ask about the same two concepts."""
    graph: nx.Graph[object] = nx.Graph()
    for number, match in enumerate(matches):
        graph.add_edges_from((number, frozenset(fact[::2])) for cluster in match for fact in cluster.facts)
    ordered, keys = list(matches), dict[Cluster, str]()
    for component in nx.connected_components(graph):
        numbers = sorted(node for node in component if isinstance(node, int))
        key = seeds.digest(ordered[numbers[0]][0])[:16]
        keys |= {cluster: key for number in numbers for cluster in ordered[number]}
    return keys
