"""Writes a fact in a setting's words, and reads one back. Case, punctuation, articles and "is" do not matter."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations

Fact = tuple[str, str, str]  # A predicate, its subject, and its object or "".
SUBJECT, OBJECT = "thesubjectslot", "theobjectslot"  # Where a form has the names.
_SYMMETRIC = ("=", "!=")  # The predicates whose two names may come in either order.
MOST_WORDS = 80
_WORD = re.compile(r"""[^\W_]+|[^\w\s.,:;!"'()<>*`\[\]{}\\$\u2018\u2019\u201c\u201d\u2013\u2014-]""")
_SMALL_WORDS = frozenset({"a", "an", "the", "is", "are", "must", "be", "also", "so", "thus", "hence", "therefore"})
_Words = tuple[str, ...]


def _words(text: str, folds: bool) -> _Words:
    text = re.sub(r"(?i)n['\u2019]t\b", " not", unicodedata.normalize("NFKC", text))
    return tuple(_WORD.findall(text.casefold() if folds else text))


def _skeleton(words: Sequence[str]) -> _Words:
    return tuple(word for word in words if word not in _SMALL_WORDS)


class Phrasebook:
    """`forms` has each predicate's sentences, and `names` has each individual's spellings. The first are written."""

    def __init__(self, forms: Mapping[str, Sequence[str]], names: Mapping[str, Sequence[str]]) -> None:
        self.forms, self.names, self._indexes = forms, names, cache(self._index)

    def fill(self, predicate: str, subject: str, target: str) -> str:
        """Returns the predicate's sentence with these words in the place of names, and with no full stop."""
        slots = {SUBJECT: subject, OBJECT: target}
        return re.sub(f"{SUBJECT}|{OBJECT}", lambda slot: slots[slot[0]], self.forms[predicate][0])

    def write(self, fact: Fact) -> str:
        return self.fill(fact[0], *(self.names[end][0] if end else "" for end in fact[1:]))

    def read(self, text: str) -> Fact | None:
        """Returns the one fact that the text says, or None. A remark in brackets is passed over if it must be."""
        for own in dict.fromkeys([text, re.sub(r"\([^()]*\)", " ", text)]):
            found = self._best(own, folds=True)
            if len(found) > 1:  # Some names differ only in case.
                found = self._best(own, folds=False)
            if len(found) == 1:
                return found.pop()
        return None

    def _best(self, text: str, folds: bool) -> set[Fact]:
        """Our own form of one predicate goes before a further form of another, as of its inverse."""
        readings = list(self._readings(text, folds))
        return {fact for fact, is_ours in readings if is_ours} or {fact for fact, _ in readings}

    def _index(self, folds: bool) -> tuple[dict[_Words, set[tuple[str, bool]]], dict[_Words, set[str]]]:
        """Returns the predicates by their forms' skeletons, and the individuals by their names' words."""
        predicates, individuals = defaultdict(set), defaultdict(set)
        for predicate, forms in self.forms.items():
            for form in forms:
                predicates[_skeleton(_words(form, folds))].add((predicate, form == forms[0]))
        for individual, names in self.names.items():
            for name in names:
                individuals[_words(name, folds)].add(individual)
        return dict(predicates), dict(individuals)

    def _readings(self, text: str, folds: bool) -> Iterator[tuple[Fact, bool]]:
        (predicates, individuals), words = self._indexes(folds), _words(text, folds)
        if len(words) > MOST_WORDS:
            return
        ranges = ((start, end) for start in range(len(words)) for end in range(start, len(words) + 1))
        spans = [(start, end, one) for start, end in ranges for one in individuals.get(words[start:end], ())]
        for start, end, one in spans:
            form = _skeleton([*words[:start], SUBJECT, *words[end:]])
            yield from (((predicate, one, ""), is_ours) for predicate, is_ours in predicates.get(form, ()))
        for (start, end, first), (later, last, second) in combinations(spans[:MOST_WORDS], 2):
            for slots, ends in [((SUBJECT, OBJECT), (first, second)), ((OBJECT, SUBJECT), (second, first))]:
                form = _skeleton([*words[:start], slots[0], *words[end:later], slots[1], *words[last:]])
                for predicate, is_ours in predicates.get(form, ()) if end <= later else ():
                    yield (predicate, min(ends), max(ends)) if predicate in _SYMMETRIC else (predicate, *ends), is_ours
