"""A little English grammar: articles, plurals, and how a property's name becomes a verb phrase."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

_PREPOSITIONS = {
    *("of", "in", "to", "by", "with", "for", "from", "at", "on", "as", "than", "into"),
    *("under", "over", "about", "after", "before", "within", "between", "during"),
}
_NO_ARTICLE = re.compile(
    r"(..ed|able|ible|ous|ful)$|^(made|part|born"
    r"|(north|south)(-?(east|west))?|east|west|(up|down)(stream|river|wind|hill)|left|right|ahead|out|inside|outside"
    r"|aware|unaware|afraid|fond|proud|full|free|short|devoid|guilty|worthy|typical|independent|indicative)$"
)
_PARTICIPLE = re.compile(r"(..ed|ught)$|^(born|made|written|taken|given|known|eaten|held|built|found|led|sold)$")
_PLURAL_NOUN = re.compile(r"(.{3,}(ee|ship|ist|itie|ation)|member|author|parent|student|friend|owner|manager|part)s")
_NOT_PLURAL = re.compile(r"([suiao]s|ics|[^s]ses|oes|ves|etes|erpes|abies|aries|eps|news|lens|means|goods|clothes)$")
_AGENT = re.compile(r"(er|or|ist|ant)$")
_IRREGULAR = {
    **{"child": "children", "person": "people", "wife": "wives", "life": "lives", "foot": "feet"},
    **{"tooth": "teeth", "leaf": "leaves", "alumnus": "alumni", "series": "series", "species": "species"},
}


def indefinite(noun: str) -> str:
    """Returns the noun with "a" or "an" before it."""
    first = unicodedata.normalize("NFD", noun.split()[0])  # An accent now follows its letter.
    if re.match(r"[æœø]|1[18](?!\d)", first.lower()):
        return "an " + noun
    if first.isupper() or (len(first) > 1 and first[1].isupper()):  # Initials are read letter by letter.
        return ("an " if first[0] in "AEFHILMNORSX8" else "a ") + noun
    vowel = re.match(r"(?!eu|on[ec]|u[bcfhjkrst][aeiou]|uni[^mnd])[aeiou8]|hour|hon[eo]|heir", first.lower())
    return ("an " if vowel else "a ") + noun


def _head_index(words: Sequence[str]) -> int:
    """Returns the index of a noun phrase's head: the word before a preposition or bracket, or else the last."""
    return next((i - 1 for i, word in enumerate(words) if i and (word in _PREPOSITIONS or word[0] == "(")), -1)


def singular(noun: str) -> str:
    """Returns the noun phrase with its head in the singular. One that is not plainly a plural is left as it is."""
    words = noun.split()
    head = words[at := _head_index(words)]
    if known := next((one for one, many in _IRREGULAR.items() if many == head), None):
        words[at] = known
    elif re.fullmatch(r"[a-z]{3,}s", head) and not _NOT_PLURAL.search(head):
        words[at] = re.sub(r"(?<=ss|sh|ch)es$|(?<=x)es$|s$", "", re.sub(r"(?<=..[^vk])ies$", "y", head))
    return " ".join(words)


def plural(noun: str) -> str:
    words = noun.split()
    at = _head_index(words)
    head = words[at]
    stem = next((stem for stem in _IRREGULAR if head.endswith(stem)), None)
    if stem:
        head = head.removesuffix(stem) + _IRREGULAR[stem]
    elif head.endswith("man") and head != "human":
        head = head[:-2] + "en"
    elif re.search(r"[^aeiou]y$", head):
        head = head[:-1] + "ies"
    elif re.search(r"(ss|us|x|z|ch|sh)$", head):
        head += "es"
    elif not head.endswith("s"):
        head += "s"
    words[at] = head
    return " ".join(words)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def listed(parts: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {word} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def some_of(names: Sequence[str], most: int = 5) -> str:
    """Lists the first few names in words, as in "a, b and 3 more"."""
    return listed([*names[:most], f"{len(names) - most:,} more"] if len(names) > most else names)


@dataclass(frozen=True)
class Phrase:
    """Words a property as "`verb` `before` OBJECT" or, if it names a role, as "`verb` OBJECT as a `role`"."""

    verb: str
    before: str = ""
    role: str = ""

    @property
    def base(self) -> str:
        """Returns the verb as it is after a plural subject: "have" for "has", and "own" for "owns"."""
        known = {"is": "are", "was": "were", "has": "have", "focuses": "focus", "biases": "bias"}
        return known.get(self.verb) or re.sub(
            r"(?<=ss|sh|ch|zz)es$|(?<=[xo])es$|s$", "", re.sub(r"(?<=..)ies$", "y", self.verb)
        )

    def _after_verb(self, target: str) -> str:
        return " ".join(filter(None, (self.before, target, self.role and f"as {indefinite(self.role)}")))

    def of(self, target: str, many: bool = False) -> str:
        """Returns the verb phrase with its object, as in "works for X". `many` is for a plural subject."""
        return f"{self.base if many else self.verb} {self._after_verb(target)}"

    def denied(self, target: str) -> str:
        start = f"{self.verb} not" if self.verb in ("is", "was") else f"does not {self.base}"
        return f"{start} {self._after_verb(target)}"

    def asked(self, subject: str, target: str = "") -> str:
        start = f"{self.verb} {subject}" if self.verb in ("is", "was") else f"does {subject} {self.base}"
        return f"{start} {self._after_verb(target)}".strip()


def linked_by(name: str) -> Phrase:
    """Returns the fallback phrase "is linked by NAME to", which suits any property."""
    return Phrase("is", f"linked by {name} to")


def phrase_for(name: str) -> Phrase:
    """Turns a property's name into a verb phrase: "has parent" gives "has X as a parent"."""
    first, *rest = words = name.split()
    ends_in_preposition = words[-1] in _PREPOSITIONS
    is_verb = bool(re.fullmatch(r"[a-z]{2,}(?<![suia])s", first))
    if (is_verb or first == "has") and rest[:1] == ["as"] and rest[1:]:
        return Phrase(first, role=re.sub("^an? ", "", " ".join(rest[1:])))
    if first == "has" and rest and not ends_in_preposition and rest[0] != "been":
        return Phrase("has", role=singular(" ".join(rest[rest[0] in ("a", "an") and len(rest) > 1 :])))
    if first == "has" and ends_in_preposition:
        return Phrase("has", " ".join(rest))
    if first in ("has", "does") or (not rest and _PLURAL_NOUN.fullmatch(first)):
        return linked_by(f'"{name}"')
    if first in ("is", "was") and len(rest) == 1 and rest[0].endswith("ing") and not rest[0].endswith("sibling"):
        return Phrase(first, rest[0])
    if first in ("is", "was") and ends_in_preposition:
        return Phrase(first, _with_article_if_needed(rest))
    if is_verb and (ends_in_preposition or not rest):
        return Phrase(first, " ".join(rest))
    if is_verb:
        noun = max((i + 1 for i, word in enumerate(rest) if word in _PREPOSITIONS), default=0)
        article = [] if rest[noun] in ("a", "an", "the") else ["the"]
        return Phrase(first, " ".join([*rest[:noun], *article, *rest[noun:]]))
    if first in ("is", "was") or first in _PREPOSITIONS:
        return linked_by(f'"{name}"')
    if ends_in_preposition:
        return Phrase("is", _with_article_if_needed(words))
    return linked_by(f'"{name}"') if _PARTICIPLE.search(words[-1]) else Phrase("has", role=name)


def _with_article_if_needed(words: Sequence[str]) -> str:
    """Joins the words that follow "is". "father of" gets an article, but "married to" and "part of" do not."""
    text = " ".join(words)
    if len(words) < 2 or words[0] in ("a", "an", "the", *_PREPOSITIONS):
        return text
    head, preposition = words[-2:]
    if _NO_ARTICLE.search(head) or _PARTICIPLE.search(head):
        return text
    return indefinite(text) if preposition == "of" or (preposition in ("in", "at") and _AGENT.search(head)) else text
