"""Reads from an item's text the cues that a guesser could learn. None of them applies a rule."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, islice, pairwise
from typing import NamedTuple

from entailbench.core.part import Name

_TOKEN = re.compile(r"<[^<>\s]+>|[\w:-]*\w|[;,\[\]]")
_NUMBERED = re.compile(r"individual\d+")
_SORTS_OF_INDIVIDUALS = ("NamedIndividual", "entity")
MOST_PATHS, MOST_PAIRED_WORDS, FAR = 60, 30, 9
RARE, LONGEST_ORDER = 9, 6


class Statement(NamedTuple):
    """A line's words, with "_" in place of each of its `individuals`."""

    frame: str
    words: tuple[str, ...]
    individuals: tuple[str, ...]


class Cues(NamedTuple):
    """Three bags of features, and some counts that mean the same under any names."""

    roles: list[str]
    paths: list[str]
    words: list[str]
    counts: list[float]


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.casefold())


class Reader:
    """Splits one setting's texts into statements."""

    def __init__(self, names: Iterable[Name]) -> None:
        self._names = {tuple(_tokens(row.name)) for row in names if row.sort in _SORTS_OF_INDIVIDUALS} - {()}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for name in self._names:
            self._lengths[name[0]].add(len(name))
        self._contexts_with: Counter[str] = Counter()  # By word, among those read so far.
        self._statements_of_line = lru_cache(maxsize=100_000)(self._split)

    def statement(self, tokens: Sequence[str]) -> Statement:
        words, individuals, at = [], [], 0
        while at < len(tokens):
            fitting = (n for n in self._lengths.get(tokens[at], ()) if tuple(tokens[at : at + n]) in self._names)
            if length := max(fitting, default=1 if _NUMBERED.fullmatch(tokens[at]) else 0):
                individuals.append(" ".join(tokens[at : at + length]))
            words.append("_" if length else tokens[at])
            at += length or 1
        return Statement(" ".join(words), tuple(words), tuple(individuals))

    def question(self, text: str) -> Statement:
        return self.statement(_tokens(re.sub(r"(?m)^PREFIX .*", "", text)))

    def _split(self, line: str) -> list[Statement]:
        """Returns a line as one statement or, if it is Turtle with ";" or ",", as one for each triple."""
        tokens = _tokens(line)
        if not line.endswith(" .") or "[" in tokens or not tokens:
            return [self.statement(tokens)] if tokens else []
        parts = [[one.split() for one in part.split(",")] for part in " ".join(tokens[1:]).split(";")]
        triples = [[tokens[0], *first[:1], *rest] for first, *others in parts for rest in [first[1:], *others]]
        return list(map(self.statement, triples))

    def context(self, text: str) -> "Context":
        statements = [one for line in text.split("\n") for one in self._statements_of_line(line)]
        words = [word for one in statements for word in one.words]
        self._contexts_with.update(set(words))
        rare = [word for word in words if self._contexts_with[word] <= RARE][:LONGEST_ORDER]
        return Context(statements, [rare.index(word) for word in rare])


class Context:
    def __init__(self, statements: Sequence[Statement], order: Sequence[int]) -> None:
        """`order` is the pattern in which words recur that few other contexts have, such as 0, 1, 1, 0."""
        self._order = [*order, *[-1] * (LONGEST_ORDER - len(order))]
        self._size, self._mentions = len(statements), Counter(word for one in statements for word in set(one.words))
        self._affirmed = self._size - self._mentions["not"]
        self._about: dict[str, list[Statement]] = defaultdict(list)
        self._links: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._rules = [one for one in statements if not one.individuals]
        for one in statements:
            for name in one.individuals:
                self._about[name].append(one)
            for (i, a), (j, b) in combinations(enumerate(one.individuals[:3]), 2):
                self._links[a].append((f"{one.frame} {i}{j}", b))
                self._links[b].append((f"{one.frame} {j}{i}", a))

    def _roles(self, name: str) -> set[str]:
        statements = self._about.get(name, ())
        roles = {f"{one.frame} @{one.individuals.index(name)}" for one in statements}
        return roles | {" ".join(pair) for one in statements if not one.individuals[1:] for pair in pairwise(one.words)}

    def _paths(self, start: str, end: str | None) -> Iterator[str]:
        """Yields the labels along the short paths between two individuals or, with no `end`, from one."""
        last = defaultdict(list)
        for label, other in self._links.get(end or "", ()):
            last[other].append(label)
        yield from last[start]
        for label, middle in self._links.get(start, ()):
            yield from (f"{label} > {one}" for one in (last[middle] if end else sorted(self._roles(middle))))
        for label, middle in self._links.get(start, ()) if end else ():
            for second, other in self._links[middle] if middle != end else ():
                yield from (f"{label} > {second} > {one}" for one in last[other] if other != start)

    def _distances(self, start: str) -> dict[str, int]:
        found = {start: 0}
        for one in (queue := [start]):  # The list grows.
            for _, other in self._links.get(one, ()):
                if other not in found:
                    found[other] = found[one] + 1
                    queue.append(other)
        return found

    def cues(self, question: Statement) -> Cues:
        asked, frame = question.individuals[:2], question.frame
        roles = [f"{at} {role}" for at, name in enumerate(asked) for role in sorted(self._roles(name))]
        paths = sorted(set(islice(self._paths(asked[0], (*asked, None)[1]), MOST_PATHS))) if asked else []
        own = sorted(set(question.words) - {"_"}, key=lambda word: (self._mentions[word] or self._size, word))
        rare = set(own[:2])  # These are likely to be the class or the property that is asked.
        near = [one for one in self._rules if not rare.isdisjoint(one.words)]
        related = {word for one in near for word in one.words if 4 * self._mentions[word] < self._size} | rare
        distances = self._distances(asked[0]) if asked else {}
        marked = [
            distances[name]
            for name, own in self._about.items()
            if name in distances and any(not related.isdisjoint(one.words) for one in own)
        ]
        counts = [
            self._size,
            self._affirmed,
            len(near),
            len(paths),
            len(distances),
            min(marked, default=FAR),
            len(marked),
        ]
        counts += [
            distances.get(asked[-1], FAR) if asked else FAR,
            *(self._mentions[word] for word in (*own, "", "")[:2]),
        ]
        for name in (*asked, "", "")[:2]:
            statements = self._about.get(name, ())
            counts += [len(statements), sum(one.individuals[0] == name for one in statements)]
            counts += [sum(not words.isdisjoint(one.words) for one in statements) for words in (rare, related)]
        pairs = [f"{a} {b}" for a, b in combinations(question.words[:MOST_PAIRED_WORDS], 2)]
        words = [*question.words, *asked, *pairs, *(f"rule {one.frame}" for one in near)]
        words += [f"in {word}" for word in sorted(self._mentions)]
        crossed = [
            [*own, *(f"{frame} | {one}" for one in own)] for own in (roles, [*paths, f"{min(len(paths), 3)} paths"])
        ]
        return Cues(crossed[0], crossed[1], words, list(map(float, [*counts, *self._order])))
