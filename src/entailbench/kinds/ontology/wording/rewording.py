"""Checks a model's wording of a sentence against the built-in one. Whatever it cannot confirm is rejected."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from entailbench.answers.cleaning import without_thinking
from entailbench.answers.fields import looks_like_format
from entailbench.english.nouns import plural
from entailbench.kinds.ontology.wording.skeletons import ATTRIBUTE, MEMBER, TERM, says_the_same
from entailbench.logic.owl.terms import CLASS, DATA_PROPERTY, INDIVIDUAL, Term

_SMALL_WORDS = {"has", "have", "is", "was", "a", "an", "the", "of", "in", "to", "by", "with", "for", "as", "on", "from"}
_DENIAL = re.compile(r"\b(?:not|no|never|nothing|neither|none|nobody|cannot)\b|n['\u2019]t\b", re.I)
_BOTH_WAYS = re.compile(r"\b(?:if and only if|(?:exactly|precisely) (?:when|if)|just in case|vice versa)\b", re.I)
_AT_MOST, _SOME = re.compile(r"\b(?:at most|up to)\b", re.I), re.compile(r"\b(?:some|at least)\b", re.I)
_VARIABLE = re.compile(r"[XYZT]\d*")
_VALUE = re.compile(r'\b\d+(?:\.\d+)?\b|(?<=the value )"(?:[^"\\]|\\.)*"')
MAX_LENGTH_RATIO = 4  # A wording may be this many times as long as the built-in one.


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _stems(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(re.sub(r"(?<=...)(?:ies|ing|es|ed|s|e|y)$", "", word) for word in words if word not in _SMALL_WORDS)


class _RewordingChecker:
    def __init__(self, names: Mapping[Term, str]) -> None:
        # An individual must keep its exact name, since replies are matched to it. Other names may be inflected.
        self._exact: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        self._loose: dict[str, dict[tuple[str, ...], tuple[str, ...]]] = defaultdict(dict)
        self._attributes = {_stems(_words(name)) for entity, name in names.items() if entity.kind == DATA_PROPERTY}
        for entity, name in names.items():
            if entity.kind == INDIVIDUAL and (words := tuple(_words(name))):
                self._exact[words[0]].add(words)
            elif stems := _stems(_words(name)):
                for form in (stems, _stems(_words(plural(name))) if entity.kind == CLASS else stems):
                    self._loose[(form or stems)[0]].setdefault(form or stems, stems)

    def _entities(self, text: str) -> set[tuple[str, ...]]:
        """Returns the entities that the text names, each as a tuple of words or stems."""
        words, found, rest, at = _words(text), set(), [], 0
        while at < len(words):
            names = (name for name in self._exact.get(words[at], ()) if tuple(words[at : at + len(name)]) == name)
            name = max(names, key=len, default=())
            found.add(("individual", *name))
            rest.append("." if name else words[at])
            at += len(name) or 1
        stems = _stems(rest)
        for at, stem in enumerate(stems):
            found |= {name for form, name in self._loose.get(stem, {}).items() if stems[at : at + len(form)] == form}
        return found - {("individual",)}

    def fault(self, sentence: str, wording: str) -> str | None:
        """Says what is wrong with `wording` as a rewording of `sentence`, or returns None."""
        if not wording or len(wording) > MAX_LENGTH_RATIO * len(sentence) + 40 or looks_like_format(wording):
            return "is not one plain sentence"
        if sentence.endswith("?") != wording.endswith("?") or _is_open_question(sentence) != _is_open_question(wording):
            return "is another sort of sentence"
        before, after, known = self._entities(sentence), self._entities(wording), set(_words(sentence))
        values = {value.strip('"') for value in _VALUE.findall(sentence)}
        if before - after or any(value not in wording for value in values):
            return "loses an entity"
        names = re.findall(r"(?<![.?!] )(?<!^)\b[A-Z]\w*|\b\d+", wording)
        if after - before or any(name.casefold() not in known and not _VARIABLE.fullmatch(name) for name in names):
            return "adds an entity"
        is_reordered = _words(sentence) != _words(wording) and sorted(_words(sentence)) == sorted(_words(wording))
        if is_reordered or _changes_logic(sentence, wording):
            return "changes the logic"
        first, second = self._tokens(sentence), self._tokens(wording)
        return None if says_the_same(first, second) else "may change a direction or a quantifier"

    def _tokens(self, text: str) -> list[str]:
        """Returns the text's words, with one token for each individual or variable, and one for each other name."""
        written, tokens, at = re.findall(r"[^\W_]+", text), [], 0
        words = [word.casefold() for word in written]
        while at < len(words):
            exact = (name for name in self._exact.get(words[at], ()) if tuple(words[at : at + len(name)]) == name)
            if name := max(exact, key=len, default=()):
                token, length = MEMBER + "_".join(name), len(name)
            elif _VARIABLE.fullmatch(written[at]):
                token, length = MEMBER + written[at], 1
            else:
                token, length = self._term_at(words[at:])
            tokens.append(token)
            at += length
        return tokens

    def _term_at(self, words: list[str]) -> tuple[str, int]:
        """Returns the token for the longest name that starts the words, and its length. By default it is one word."""
        forms = self._loose.get("".join(_stems(words[:1])), {})
        for length in range(min(len(words), 2 * max(map(len, forms), default=0) + 1), 0, -1):
            if words[length - 1] not in _SMALL_WORDS and (name := forms.get(_stems(words[:length]))):
                return (ATTRIBUTE if name in self._attributes else TERM) + "_".join(name), length
        return words[0], 1


def _changes_logic(sentence: str, wording: str) -> bool:
    """Whether they differ in denials, "if and only if" or "at most", or the wording adds a "some" or "at least"."""

    def logic_markers(text: str) -> tuple[int, bool, bool]:
        rest = _BOTH_WAYS.sub("", text)  # Below, "only" counts as two denials, as in "nothing that is not".
        return len(_DENIAL.findall(rest)) + 2 * _words(rest).count("only"), rest != text, bool(_AT_MOST.search(rest))

    adds_some = bool(_SOME.search(wording) and not _SOME.search(sentence))
    return adds_some or logic_markers(sentence) != logic_markers(wording)


def _is_open_question(text: str) -> bool:
    return text.endswith("?") and bool(re.search(r"(?i)\b(?:which|who|whom|whose|what)\b", text))


def accepted(names: Mapping[Term, str], replies: Mapping[str, str]) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Checks each sentence's reply. Returns the rewordings that pass, by sentence, and the others, by fault."""
    checker, faults = _RewordingChecker(names), defaultdict(list)
    wordings = {sentence: " ".join(without_thinking(reply).split()) for sentence, reply in replies.items()}
    uses = Counter(wordings.values()) + Counter(sentence for sentence in wordings if wordings[sentence] != sentence)
    kept = {}
    for sentence, wording in wordings.items():
        is_taken = uses[wording] > 1 and wording != sentence
        if fault := checker.fault(sentence, wording) or ("is that of another sentence" if is_taken else None):
            faults[fault].append(f"{sentence} -> {wording[:300]}")
        else:
            kept[sentence] = wording
    return kept, faults
