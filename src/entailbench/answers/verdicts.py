"""Reads a bare YES or NO by ChaosBench-Logic's rule: the last final answer, or else the last explicit answer."""

import re
from itertools import pairwise

from entailbench.answers.cleaning import without_markup, without_thinking
from entailbench.answers.fields import LOOK_BACK, is_supposed, questions_of
from entailbench.answers.labels import (
    LABEL_BY_WORD,
    LONGEST_LABELLED,
    ends_label,
    is_hedged,
    is_taken_back,
    leading_label,
)

_WORD = r"(?:yes|no|true|false)"
# "Yes or no" repeats the format, hedges or refuses to choose. It is replaced by _BOTH, so that it is not read.
_EITHER = re.compile(
    rf"\b{_WORD}[ \"']{{0,3}}(?:/|\||,? ?\b(?:or|nor|and)\b)[ \"']{{0,3}}(?:(?:maybe|perhaps|possibly) )?"
    rf"(?:final[ _]answer: ?)?{_WORD}\b(?! (?-i:[a-z]))|\b{_WORD}(?:[ -](?:or|nor)[ -]|/){_WORD}\b",
    re.I,
)
_BOTH = "\0"
_FINAL = re.compile(r"(?<![^\W_])final[ _-]?answer\b[\"']?(?:( is\b):?| ?(?:[:=\-\u2013\u2014]|$))", re.I | re.M)
_MARKERS = (
    r"(?:(?:so|thus|hence|therefore|actually|wait|hmm|oh|sorry|correction|overall|in short|conclusion)\W{1,4}){0,4}"
)
_NAMED = (
    r"(?:(?:the|my|our) )?(?:(?:correct|right|best|short|revised) )?(?:answer|response|verdict|statement|claim)"
    r"(?: to (?:the|this|your) question)?(?: is| must be| ?:)(?: (?:probably|clearly|still|therefore|indeed))?"
)
# What may stand between the start of a sentence and an answer that the sentence is there to give.
_STATES = re.compile(
    rf"\W{{0,9}}{_MARKERS}(?:{_NAMED}\W{{0,9}})?|.*\b(?:so|thus|hence|therefore),? (?:{_NAMED}\W{{0,9}})?", re.I
)
_HINTS = re.compile(r"(?:[:;,=\u2013\u2014]|\s-|\b(?:say|answer(?: is| would be)?))\W{0,9}$", re.I)
_DENIED = re.compile(r"(?:\bnot|n't|\bcannot|\bwhether|\bif)(?: (?:say|answer|be|a|the|is|it)){0,4}[ \"']{0,3}$", re.I)
_GOES_ON = re.compile(r" (?:is|to|here|and|but)\b")  # These may follow an answer that is in capitals.


def read_verdict(reply: str) -> list[str] | None:
    """Returns ["true"] or ["false"] for a reply to a YES or NO question, or None if it gives no clear answer."""
    text = _EITHER.sub(_BOTH, without_markup(without_thinking(reply)).replace(_BOTH, "").replace("$", ""))
    return next(filter(None, map(_verdict_in, questions_of(text))), None)


def _verdict_in(text: str) -> list[str] | None:
    finals, end = [], 0
    for found in _FINAL.finditer(text):
        before = text[max(0, found.start() - LOOK_BACK) : found.start()].rpartition("\n")[2]
        rest = text[found.end() : found.end() + LONGEST_LABELLED].lstrip(" \n\"'[(<{:")
        label = leading_label(rest, False)
        if not (rest.startswith(_BOTH) or is_supposed(before)) and (
            label or not found[1] or rest[:7].lower() == "unknown"
        ):
            finals.append(label)
            end = found.end()
    if finals:
        return [finals[-1]] if finals[-1] and not is_taken_back(text[end:], finals[-1]) else None
    return _last_stated_answer(text)


def _last_stated_answer(text: str) -> list[str] | None:
    """Returns the answer of the last sentence that states one, or else a yes or no that the last sentence hints at."""
    sentences = [one.strip() for one in re.split(r"(?<=[.!?]) |\n", text) if re.search(r"\w", one)]
    stated, hinted, answers_own_question = None, set[str](), False
    for previous, sentence in pairwise(["", *sentences]):
        hinted, answers_own_question = set(), False
        for found in re.finditer(rf"(?<![\w-]){_WORD}\b", sentence, re.I):
            before = sentence[max(found.start() - LOOK_BACK, 0) : found.start()]
            word, rest = found[0].lower(), sentence[found.end() : found.end() + LOOK_BACK]
            stands_alone = ends_label(rest) or (found[0].isupper() and _GOES_ON.match(rest))
            if _DENIED.search(before) or not stands_alone or is_hedged(rest, label := LABEL_BY_WORD[word]):
                continue
            # "True" and "false" also describe a step of the reasoning, as does the reply to the model's own question.
            is_named, is_whole = re.search(_NAMED, before, re.I), not re.search(r"\w", before + rest)
            if _STATES.fullmatch(before) and (is_named or not previous.endswith("?")) and not is_supposed(before):
                stated = label if word in ("yes", "no") or is_named or is_whole or not previous else stated
            elif word in ("yes", "no") and (found[0].isupper() or not before or _HINTS.search(before)):
                hinted, answers_own_question = hinted | {label}, not before
    if stated:
        return None if answers_own_question and hinted != {stated} else [stated]
    return list(hinted) if len(hinted) == 1 else None
