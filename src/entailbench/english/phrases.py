"""Puts words together: counts, lists, and the verb phrase that a property's name stands for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from entailbench.english import nouns
from entailbench.english.lexicon import (
    ADJECTIVE,
    ARTICLES,
    CONJUNCTIONS,
    MODALS,
    NOUN,
    PARTICLES,
    PREPOSITIONS,
    VERB,
    is_adverb,
    is_participle,
    lemmas,
    verb_of,
)
from entailbench.english.nouns import indefinite, plural
from entailbench.english.verbs import Verb

# The dictionary lists these as nouns too, or lacks them, but they take no article before "of".
_BARE_BEFORE_OF = re.compile(
    r"part|(north|south)(-?(east|west))?|east|west|(up|down)(stream|river|wind|hill)|left|right|out|inside|outside"
    r"|full|free|short|independent|indicative"
)
# The dictionary does not say which verbs have no passive. For these, "is resulted from" would be wrong.
_NO_PASSIVE = """
act appear arrive belong collaborate compete consist contribute depend die emerge enrol exist graduate happen live
migrate occur originate participate reside result succeed travel work
"""
CODE = re.compile(r"[A-Za-z]{1,3}\d+[a-z]? (?=\w)")  # As in "P20i was purpose of".
_CLAUSE_WORDS = frozenset({"that", "which", "who", "is", "are", "was", "were", "has", "have", "not", "no"})


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def listed(parts: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {word} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def some_of(names: Sequence[str], most: int = 5) -> str:
    """Lists the first few names in words, as in "a, b and 3 more"."""
    return listed([*names[:most], f"{len(names) - most:,} more"] if len(names) > most else names)


@dataclass(frozen=True)
class Phrase:
    """Words a property as "`verb` `before` OBJECT".

    With a `role`, it is "has OBJECT as a `role`". With a `noun`, it is "works on the `noun` OBJECT".
    """

    verb: str
    before: str = ""
    role: str = ""
    noun: str = ""

    def _words(self, target: str) -> tuple[Verb, str]:
        ending = self.role and f"as {indefinite(self.role)}"
        rest = " ".join(filter(None, (self.before, self.noun and f"the {self.noun}", target, ending)))
        return Verb.of(self.verb, self.before), rest

    def of(self, target: str, many: bool = False) -> str:
        """Returns the verb phrase with its object, as in "works for X". `many` is for a plural subject."""
        verb, rest = self._words(target)
        return f"{verb.plural if many else self.verb} {rest}"

    def denied(self, target: str) -> str:
        verb, rest = self._words(target)
        return verb.denied(rest)

    def asked(self, subject: str, target: str = "") -> str:
        verb, rest = self._words(target)
        return verb.asked(subject, rest)


def linked_by(name: str) -> Phrase:
    """Returns the fallback phrase "is linked by NAME to", which suits any property."""
    return Phrase("is", f"linked by {name} to")


def phrase_for(name: str) -> Phrase:
    """Turns a property's name into a verb phrase: "has parent" gives "has X as a parent".

    A name whose grammar is unsure is quoted. "generated" is a verb, and "used procedure" is in doubt.
    """
    words = name.split()
    if numbered := re.fullmatch(r"(.*)( \(\d+\))", name):  # Only a role can carry the number of a namesake.
        phrase = _parsed(numbered[1].split())
        phrase = Phrase(phrase.verb, role=phrase.role + numbered[2]) if phrase and phrase.role else None
    else:
        phrase = None if "," in name or CODE.match(name) else _parsed(words)
    return phrase or linked_by(f'"{name}"')


def _parsed(words: Sequence[str]) -> Phrase | None:
    first, *rest = words
    if not _CLAUSE_WORDS.isdisjoint(rest):
        return None
    is_present = _is_present_verb(first, bool(rest))
    if (is_present or first in ("has", "had")) and rest[:1] == ["as"] and rest[1:]:
        return Phrase(first, role=nouns.singular(re.sub("^an? ", "", " ".join(rest[1:]))))
    if first in ("has", "had"):
        return _after_have(first, rest) if rest else None
    if first in ("is", "was"):
        if len(rest) == 1 and verb_of(rest[0], "VBG"):
            return Phrase(first, rest[0])
        return _after_be(first, rest) if words[-1] in PREPOSITIONS else None
    if first in MODALS and rest and (rest[0] == "be" or verb_of(rest[0], "VB")):
        return _after_verb(first, rest, 1)
    if first in ("does", "are", "were", "have", *PREPOSITIONS):
        return None
    if is_present:
        return _after_verb(first, rest)
    if _is_active_past(words):
        return Phrase(first, " ".join(rest)) if not rest or rest[-1] in PREPOSITIONS else None
    if words[-1] in PREPOSITIONS:
        return _after_be("is", words, is_implied=True)
    if is_participle(first) and rest and rest[0] in PREPOSITIONS:
        return None if rest[0] in ("into", "as") else _after_verb("is", words, 1)
    may_be_verb = any(word.endswith("ed") and is_participle(word) for word in (first, words[-1]))
    return Phrase("has", role=" ".join(words)) if _is_role(words) and not may_be_verb else None


def _is_present_verb(word: str, is_followed: bool) -> bool:
    """Says whether the word is a verb like "owns". Alone, "authors" and "parts" are more likely to be plurals."""
    if not re.fullmatch(r"[a-z]{2,}s", word) or word in ("is", "was", "has", "does"):
        return False
    if lemmas(word):
        return bool(verb_of(word, "VBZ")) and (is_followed or word not in ("authors", "parts"))
    return not re.search(r"([suia]|...(ee|ship|ist|itie|ation))s$", word)


def _is_active_past(words: Sequence[str]) -> bool:
    if not (verb := verb_of(words[0], "VBD")):
        return False
    if not words[1:]:
        return not {NOUN} & set(lemmas(words[0])) and (ADJECTIVE not in lemmas(words[0]) or verb == "use")
    return not verb_of(words[0], "VBN") or (verb in _NO_PASSIVE.split() and words[1] in PREPOSITIONS)


def _is_role(words: Sequence[str]) -> bool:
    """Says whether the words are a noun phrase that can follow "as a"."""
    *modifiers, head = words[: nouns.head_index(words) + 1]
    starts_with_verb = modifiers and is_participle(words[0]) and not {NOUN, ADJECTIVE} & set(lemmas(words[0]))
    # "registered site" is a noun phrase. "made observation" and "produced thing of type" have a verb and its object.
    if starts_with_verb and (not words[0].endswith("ed") or len(modifiers) + 1 < len(words)):
        return False
    has_verb = any(word in ARTICLES or (set(lemmas(word)) == {VERB} and word.endswith("s")) for word in modifiers)
    ends_in_verb = words[-1].endswith(("ed", "ing")) and not nouns.may_be_noun(words[-1])
    return nouns.is_count_noun(head) and not (has_verb or ends_in_verb or nouns.has_determiner(" ".join(words)))


def _after_have(verb: str, words: Sequence[str]) -> Phrase | None:
    if words[0] == "been" or (is_participle(words[0]) and len(words) == 1 and not nouns.may_be_noun(words[0])):
        return Phrase(verb, " ".join(words)) if words[-1] in PREPOSITIONS or is_participle(words[-1]) else None
    if words[-1] in PREPOSITIONS:
        if len(words) > 1 and words[-1] in ("inside", "outside"):  # "has X inside" puts the object first.
            return None
        head = nouns.head_of(" ".join(words[:-1]) or "-")
        is_counted = NOUN in lemmas(head) and not (nouns.may_be_mass(head) or nouns.is_plural(head))
        needs_article = is_counted and words[0] not in ARTICLES and "to" not in words[:-1] and not is_participle(head)
        return Phrase(verb, indefinite(" ".join(words)) if needs_article else " ".join(words))
    role = nouns.singular(" ".join(words[1:] if words[0] in ("a", "an") and words[1:] else words))
    return Phrase(verb, role=role) if _is_role(role.split()) else None


def _after_be(verb: str, words: Sequence[str], is_implied: bool = False) -> Phrase | None:
    """Words a name that ends in a preposition. "father of" gets an article, but "married to" and "part of" do not.

    If the verb `is_implied`, a noun may be the subject, as in "interval before", and the name is then unsure.
    """
    text = " ".join(words)
    if words[0] in (*ARTICLES, *PREPOSITIONS):
        return Phrase(verb, text)
    at = next(i for i, word in enumerate(words) if word in PREPOSITIONS)
    *modifiers, head = [word for word in words[:at] if not (is_adverb(word) or word in PARTICLES)] or words[:at]
    preposition, parts = words[at], lemmas(head)
    if is_implied and any(word.endswith("s") and verb_of(word, "VBZ") for word in (*modifiers, head)):
        return None
    if is_participle(head) and not (NOUN in parts and preposition == "of" and words[at - 1] not in PARTICLES):
        has_subject = is_implied and any(NOUN in lemmas(word) and ADJECTIVE not in lemmas(word) for word in modifiers)
        return None if has_subject else Phrase(verb, text)
    if is_implied and modifiers and verb_of(modifiers[0], "VBD") and not {NOUN, ADJECTIVE} & set(lemmas(modifiers[0])):
        return None
    if set(parts) == {VERB} and not head.endswith("ing"):
        return None
    is_adjective = not nouns.may_be_noun(head) or (preposition != "of" and (ADJECTIVE in parts or not parts))
    if is_adjective or _BARE_BEFORE_OF.fullmatch(head) or nouns.cannot_be_counted(head):
        return Phrase(verb, text)
    is_sure = preposition == "of" or (preposition in ("in", "at") and re.search("(er|or|ist|[ae]nt)$", head))
    if nouns.is_plural(head) or (is_implied and not (is_sure and _is_role(words))):
        return None
    return Phrase(verb, indefinite(text))


def _after_verb(verb: str, words: Sequence[str], fixed: int = 0) -> Phrase | None:
    """Words what follows a verb. A noun at the end, after the first `fixed` words, says what the object is."""
    if len(words) == fixed or words[-1] in PREPOSITIONS or words[-1] in PARTICLES:
        return Phrase(verb, " ".join(words))
    at = max((i + 1 for i, word in enumerate(words) if word in PREPOSITIONS), default=fixed)
    noun = words[at + 1 :] if words[at] in ARTICLES else words[at:]
    if not noun or not _is_role(noun) or not set(CONJUNCTIONS).isdisjoint(noun):
        return None
    return Phrase(verb, " ".join(words[:at]), noun=" ".join(noun))
