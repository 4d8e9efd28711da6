"""Matches the names in a reply to an item's options. Only whole names count."""

import re
from collections.abc import Sequence
from functools import lru_cache

from entailbench.answers.fields import looks_like_format
from entailbench.english.spelling import NAMES_REMEMBERED, local_name, normal_form

NO_MEMBERS = frozenset({"none", "unknown", "nothing", "null", "na", "noone", "nobody", "empty", "emptyset"})
_SPLITS = re.compile(r"[,;|?$\\]|[.:] | (?:and|or|&|-) |^[(\[{]|[\]}]$|[\u2018-\u201d\u3001-\u3002\uff0c-\uff1b]")
_WRAPPING = " \"'`*\u2705\u2713\u2714"
BULLET = re.compile(r"(?:[-+•]|\d+[.)])\s")
_SMALL_WORDS = re.compile(
    r"^(?:(?:only|just|both|also|plus|namely|therefore|thus|hence|as well as|along with|an?|the) |\?x ?= ?){1,3}"
    r"| (?:only|too|alone|as well|\w{2,4}sel(?:f|ves))$",
    re.I,
)


@lru_cache(NAMES_REMEMBERED)
def _needs_placeholder(name: str) -> bool:
    return bool(_SPLITS.search(name)) or looks_like_format(name)


class Options:
    def __init__(self, options: Sequence[str] = (), spellings: Sequence[str] = ()) -> None:
        self._exact = dict(zip(spellings, options, strict=True)) | {option: option for option in options}
        self._exact |= {f"<{option}>": option for option in options}
        self._options = list(dict.fromkeys(options))
        self._local = list(map(local_name, self._options))
        self._loose = list(map(normal_form, self._local))

    def with_placeholders(self, reply: str) -> str:
        """Puts a placeholder for each option in the reply that could be taken for a label, markup or two names."""
        names, lowered = filter(_needs_placeholder, self._exact), reply.lower()
        for number, name in enumerate(sorted(names, key=len, reverse=True)):
            if name.lower() in lowered:
                self._exact[token := f"\ue000{number}\ue001"] = self._exact[name]
                is_unique = self._loose.count(normal_form(local_name(self._exact[name]))) == 1
                reply = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", token, reply, flags=re.I if is_unique else 0)
        return reply

    def is_option(self, member: str) -> bool:
        return self._exact.get(member) == member

    def matches(self, written: str) -> bool:
        """Says whether the whole of this entry is the name of one option."""
        return bool(self._match(written.strip(_WRAPPING))) and "?" not in written

    def covers(self, written: str) -> bool:
        """Says whether this entry of a list holds at least one name, and only names of options."""
        names = self.resolve(written)
        return bool(names) and all(known for _, known in names)

    def _match(self, name: str) -> str | None:
        """Returns the one option that the name spells, exactly or else loosely. Returns None if none or several do."""
        if name in self._exact:
            return self._exact[name]
        local = local_name(name)
        forms, form = (self._local, local) if local in self._local else (self._loose, normal_form(local))
        return self._options[forms.index(form)] if forms.count(form) == 1 else None

    def resolve(self, written: str) -> list[tuple[str, bool]]:
        """Returns the names in one entry of a list, each with whether it is an option. "A and B" may be one or two."""
        if match := self._match(name := written.strip(_WRAPPING)):
            return [(match, True)]
        bare = re.sub(r"^(?:and|&)\s+|^(?:[-+•]|\d+[.)])\s+", "", name).rstrip(".").strip(_WRAPPING)
        no_remark = re.sub(r" \((?!\d+\))[^()]*\)$", "", bare).strip(_WRAPPING)
        no_remark = re.sub(r"(?i)(?::| [-\u2013\u2014\u2192]| ->| because| since) .*", "", no_remark)
        no_lead_in = re.sub(r"(?i)^the \w+ (?:is|are):? ", "", bare)
        for form in (bare, no_remark, _SMALL_WORDS.sub("", no_remark), no_lead_in):
            if match := self._match(form):
                return [(match, True)]
        for separator in (r" (?:and|&|/|as well as) ", r"\s+"):
            if len(parts := re.split(separator, bare)) > 1:
                names = [found for part in parts for found in self.resolve(part)]
                if (any if "and" in separator else all)(known for _, known in names):
                    return names
        return [(local_name(bare), False)] if bare else []
