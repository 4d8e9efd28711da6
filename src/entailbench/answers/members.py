"""Matches the names in a reply to an item's options. Only whole names count."""

import re
from collections.abc import Sequence
from functools import lru_cache

from entailbench.answers.fields import looks_like_format
from entailbench.english.spelling import NAMES_REMEMBERED, local_name, normal_form

NO_MEMBERS = frozenset({"none", "unknown", "nothing", "null", "na", "noone", "nobody", "empty", "emptyset"})
_SPLITS = re.compile(r"[,;]|\. | and | & |^[(\[{]|[\]}]$")
_WRAPPING = " \t\"'`*“”‘’"  # noqa: RUF001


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
        names = filter(_needs_placeholder, self._exact)
        for number, name in enumerate(sorted(names, key=len, reverse=True)):
            if name in reply:
                self._exact[token := f"\ue000{number}\ue001"] = self._exact[name]
                reply = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", token, reply)
        return reply

    def is_option(self, member: str) -> bool:
        return self._exact.get(member) == member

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
        bare = re.sub(r"^(?:and|&)\s+|^(?:[-•]|\d+[.)])\s+", "", name).rstrip(".").strip(_WRAPPING)
        no_remark = re.sub(r"\s+\((?!\d+\))[^()]*\)$", "", bare).strip(_WRAPPING)
        no_remark = re.sub(r"(?i)(?::| [-\u2013\u2014]) (?!no\b|not\b|false\b).*", "", no_remark)
        no_article = re.sub(r"(?i)^(?:an?\s|the\s|\?x\s*=)\s*", "", no_remark)
        for form in (bare, no_remark, no_article, re.sub(r"(?i)^the \w+ (?:is|are):? ", "", bare)):
            if match := self._match(form):
                return [(match, True)]
        for separator in (r"\s+(?:and|&)\s+", r"\s+"):
            if len(parts := re.split(separator, bare)) > 1:
                names = [found for part in parts for found in self.resolve(part)]
                if (any if "and" in separator else all)(known for _, known in names):
                    return names
        return [(local_name(bare), False)] if bare else []
