"""Reads a bare YES or NO by ChaosBench-Logic's rule: the last final answer, or else the last explicit answer."""

import re

from entailbench.scoring.fields import without_thinking

_LABELS = {"yes": "true", "true": "true", "no": "false", "false": "false"}
_WORD = r"(?:yes|no|true|false)"
# Both labels together are the format, a hedge or a refusal to choose.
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
    r"[\"')\]>]*[ \t]*(?:$|\n|[.,;:!(\u2013\u2014]|-+\s|(?:because|since|as|it|it's|they|this|the)\b)", re.I
)
_ENDS_IN_CAPITALS = re.compile(r"[ \t]+(?:is|would|seems|for|in|to|here|and|but|that|there|given|based|with)\b")
_OPENS = re.compile(
    r"(?:^|[\n.!?:;,=\u2013\u2014]|\s-|\b(?:so|thus|hence|therefore|actually|say|answer(?: is| would be| must be)?))"
    r"(?:\s+(?:probably|clearly|definitely|likely|still|simply|therefore|indeed))?[^\w]*$",
    re.I,
)
_DENIED = re.compile(r"(?:\bnot|n't|\bcannot|\bwhether|\bif)(?:\s+(?:say|answer|be|a|the|is|it))*[\s\"']*$", re.I)


def read_verdict(reply: str) -> list[str] | None:
    text = without_thinking(reply).replace("\\_", "_").replace("\uff1a", ":").replace("\u2019", "'").replace("\r", "")
    text = re.sub(r"\\(?:boxed|text\w*|mathrm)\{|</?\w+>(?<!<yes>)(?<!<no>)", " ", text, flags=re.I)
    text = _EITHER.sub(_BOTH, re.sub(r"[*`$}]|(?<!\w)_+|_+(?!\w)|\\[()\[\]]", "", text).replace(_BOTH, ""))
    finals = [text[found.end() :].lstrip(" \t\n\"'[(<{:") for found in _FINAL.finditer(text)]
    if finals := [rest for rest in finals if not rest.startswith(_BOTH)]:
        found = re.match(rf"{_WORD}\b", finals[-1], re.I)
        return [_LABELS[found[0].lower()]] if found and _stands_alone(finals[-1], found) else None
    for found in reversed(list(re.finditer(rf"(?<![\w-]){_WORD}\b", text, re.I))):
        before = text[max(found.start() - 60, 0) : found.start()]
        # "True" and "false" also describe a step of the reasoning, so they count only as a whole answer.
        is_step = found[0].lower() in ("true", "false") and not re.search(r"(?i)(?:^|answer(?: is)?)\W*$", before)
        is_said = found[0].isupper() or _OPENS.search(before)
        if is_said and not is_step and not _DENIED.search(before) and _stands_alone(text, found):
            return [_LABELS[found[0].lower()]]
    return None


def _stands_alone(text: str, found: re.Match[str]) -> bool:
    return bool(_ENDS.match(text, found.end()) or (found[0].isupper() and _ENDS_IN_CAPITALS.match(text, found.end())))
