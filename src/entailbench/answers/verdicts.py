"""Reads a bare YES or NO by ChaosBench-Logic's rule: the last final answer, or else the last explicit answer."""

import re
from itertools import pairwise

from entailbench.answers.fields import without_thinking

_LABELS = {"yes": "true", "true": "true", "no": "false", "false": "false"}
_WORD = r"(?:yes|no|true|false)"
# "Yes or no" repeats the format, hedges or refuses to choose. It is replaced by _BOTH, so that it is not read.
_EITHER = re.compile(
    rf"\b{_WORD}[ \t\"']*(?:/|\||,?[ \t]*\b(?:or|nor|and)\b)[ \t\"']*"
    rf"(?:final[ _]answer:[ \t]*)?{_WORD}\b(?![ \t]+(?-i:[a-z]))"
    rf"|\b{_WORD}(?:[ -](?:or|nor)[ -]|/){_WORD}\b",
    re.I,
)
_BOTH = "\0"
_FINAL = re.compile(r"(?<![^\W_])final[ _-]?answer\b[\"']?(?:[ \t]+is\b:?|[ \t]*(?:[:=\-\u2013\u2014]|$))", re.I | re.M)
# "No" is an answer where its clause ends, and not in "no attractor", "no-go" or "no, or is it?".
_ENDS = re.compile(
    r"[\"')\]>]*[ \t]*(?:$|\n|[.,;:!(]|[^\w\x00-\x7f]|-+\s|(?:because|since|as|it|it's|they|this|the)\b)", re.I
)
_ENDS_IN_CAPITALS = re.compile(r"[ \t]+(?:is|for|in|to|here|and|but|that|there|given|based|with)\b")
_MARKERS = r"(?:(?:so|thus|hence|therefore|actually|wait|hmm|oh|sorry|correction|overall|in short|conclusion)\W+)*"
_NAMED = (
    r"(?:(?:the|my|our) )?(?:(?:correct|right|best|short) )?(?:answer|response|verdict)"
    r"(?: to (?:the|this|your) question)?(?: is| must be|[ \t]*:)(?: (?:probably|clearly|still|therefore|indeed))?"
)
# What may stand between the start of a sentence and an answer that the sentence is there to give.
_STATES = re.compile(rf"\W*{_MARKERS}(?:{_NAMED}\W*)?|.*\b(?:so|thus|hence|therefore),? {_NAMED}\W*", re.I)
_HINTS = re.compile(r"(?:[:;,=\u2013\u2014]|\s-|\b(?:so|thus|hence|therefore|say|answer(?: is| would be)?))\W*$", re.I)
_DENIED = re.compile(r"(?:\bnot|n't|\bcannot|\bwhether|\bif)(?:\s+(?:say|answer|be|a|the|is|it))*[\s\"']*$", re.I)
_PLAIN = str.maketrans({"\uff1a": ":", "\u2019": "'", "\u2018": "'", "\u201c": '"', "\u201d": '"', "\r": None})


def read_verdict(reply: str) -> list[str] | None:
    """Returns ["true"] or ["false"] for a reply to a YES or NO question, or None if it gives no clear answer."""
    text = without_thinking(reply).replace("\\_", "_").translate(_PLAIN)
    text = re.sub(r"\\(?:boxed|text\w*|mathrm)\{|</?\w+>(?<!<yes>)(?<!<no>)", " ", text, flags=re.I)
    text = _EITHER.sub(_BOTH, re.sub(r"[*`$}]|(?<!\w)_+|_+(?!\w)|\\[()\[\]]", "", text).replace(_BOTH, ""))
    finals = [text[found.end() :].lstrip(" \t\n\"'[(<{:") for found in _FINAL.finditer(text)]
    if finals := [rest for rest in finals if not rest.startswith(_BOTH)]:
        found = re.match(rf"(?:{_NAMED}\W*)?({_WORD})\b", finals[-1], re.I)
        return [_LABELS[found[1].lower()]] if found and _ends_clause(finals[-1], found) else None
    return _last_stated_answer(text)


def _last_stated_answer(text: str) -> list[str] | None:
    """Returns the answer of the last sentence that states one, or else a yes or no that the last sentence hints at."""
    sentences = [one.strip() for one in re.split(r"(?<=[.!?])\s+|\n", text) if re.search(r"\w", one)]
    stated, hinted, answers_own_question = None, set[str](), False
    for previous, sentence in pairwise(["", *sentences]):
        hinted, answers_own_question = set(), False
        for found in re.finditer(rf"(?<![\w-]){_WORD}\b", sentence, re.I):
            before, label = sentence[max(found.start() - 200, 0) : found.start()], _LABELS[found[0].lower()]
            if _DENIED.search(before) or not _ends_clause(sentence, found):
                continue
            # "True" and "false" also describe a step of the reasoning, as does the reply to the model's own question.
            is_yes_or_no, is_named = found[0].lower() in ("yes", "no"), re.search(_NAMED, before, re.I)
            if _STATES.fullmatch(before) and (is_named or not previous.endswith("?")):
                stated = label if is_yes_or_no or is_named or not previous else stated
            elif is_yes_or_no and (found[0].isupper() or not before or _HINTS.search(before)):
                hinted, answers_own_question = hinted | {label}, not before
    if stated:
        return None if answers_own_question and hinted != {stated} else [stated]
    return list(hinted) if len(hinted) == 1 else None


def _ends_clause(text: str, found: re.Match[str]) -> bool:
    return bool(_ENDS.match(text, found.end()) or (found[0].isupper() and _ENDS_IN_CAPITALS.match(text, found.end())))
