"""The words that a setting uses for the predicates, entities and regimes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from entailbench.core import seeds
from entailbench.english.made_up import made_up_word
from entailbench.logic.sat.rulebase import RuleBase


@dataclass(frozen=True)
class Vocabulary:
    """A predicate's first wording is the one that rules and facts use. `regimes` is by case."""

    noun: str
    pronoun: str
    wordings: Mapping[str, Sequence[str]]
    entities: Mapping[str, str]
    regimes: Mapping[str, str]


def own_vocabulary(base: RuleBase) -> Vocabulary:
    document = base.document
    return Vocabulary(
        document.noun,
        document.pronoun,
        document.predicates | document.cues,
        {entity: base.entity_name(entity) for entity in document.entities},
        {case.id: case.when for case in base.cases.values()},
    )


def abstract_vocabulary(base: RuleBase, seed: int | str) -> Vocabulary:
    """Names the predicates and entities with made-up words, and numbers each entity's regimes in a seeded order."""
    document, used = base.document, set[str]()

    def word_for(name: str) -> str:
        """A word depends on the name, and not on its place in the file."""
        word = next(word for word in made_up_words(seeds.digest(seed, name)) if word not in used)
        used.add(word)
        return word

    wordings = {name: [f"is {word_for(name)}"] for name in document.predicates | document.cues}
    entities = {entity: word_for(entity).capitalize() for entity in document.entities}
    numbers = {entity: count(1) for entity in entities}
    cases = sorted(base.cases.values(), key=lambda case: seeds.digest("regime", seed, case.id))
    regimes = {case.id: case.when and f"in state {next(numbers[case.entity])}" for case in cases}
    return Vocabulary("thing", "it", wordings, entities, regimes)


def made_up_words(seed: int | str) -> Iterator[str]:
    rng, used = seeds.generator("made-up words", seed), set()
    while True:
        if (word := made_up_word(rng)) not in used:
            used.add(word)
            yield word
