"""Checks of the names: that no two things share one, and that none shows in the abstract setting."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from entailbench.audit.finding import NOT_CHECKED, Finding, warning_if
from entailbench.core.item import Item
from entailbench.core.part import Name
from entailbench.english.spelling import local_name

ABSTRACT = "abstract"
# The words in which abstract items are written. A name that consists only of these is not counted as a leak.
_PLAIN_WORDS = """
a about after again agree alike all alone also an and another any anything apply are argue argues argument as asked
assume at back be because before belong below both but by can case chain class classes colleague compare conclude
conclusion consider contrast correct could data difference do does each earlier either else enough equal equals even
ever every everything exactly fact facts false first follow following follows for from gain general given goes greater
has have hold holds identical if imagine imply impossible in individual individuals instead integer is it its itself
just keep know knowledge known language latter least length less like likewise link links look matching may me mean
member mind more most must my necessarily neither never next no nor not nothing now number of on one only or other own
pattern possible property question rather reasoning regime related report right rule rules said same say says second
since so some someone something start state statement still student such sum suppose switch take tells text than that
the them then there therefore these they thing things this those three to too transfer true turn two under up use
valid value values was we were what when where whether which while who with without would wrong yes you your
"""
_DATATYPE_WORDS = "boolean date decimal double float negative non positive stamp string time uri"
_PLAIN = frozenset([*_PLAIN_WORDS.split(), *_DATATYPE_WORDS.split()])


def colliding_names(names: Sequence[Name]) -> Finding:
    """Warns of each name that stands for several things of one sort in one setting, ignoring case and spacing."""
    owners: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for row in names:
        owners[row.setting, row.sort, " ".join(row.name.casefold().split())].add(row.entity)
    if not owners:
        return Finding("colliding_names", NOT_CHECKED, None, 0, "The suite does not say what its names stand for.")
    shared = [f"{key[0]}: {key[2]} is {', '.join(sorted(own))}" for key, own in sorted(owners.items()) if len(own) > 1]
    text = f"{len(shared):,} names each stand for several things." if shared else "Each name stands for one thing."
    return Finding("colliding_names", warning_if(shared), len(shared), len(owners), text, shared)


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]+\b)", " ", text).casefold()))


def _telling_words(name: str) -> tuple[str, ...]:
    """Returns the name's words, without the plain words and the numbers at either end."""
    words = _words(name)
    telling = [i for i, word in enumerate(words) if word not in _PLAIN and not re.fullmatch(r"[a-z]?\d*", word)]
    return words[telling[0] : telling[-1] + 1] if telling else ()


def leaked_names(names: Sequence[Name], items: Iterable[Item]) -> Finding:
    """Warns of each item of the abstract setting whose context, question or gold shows a real name."""
    hidden = {_telling_words(row.name) for row in names if row.setting == ABSTRACT}
    telling = {row.name for row in names if row.setting != ABSTRACT} | {local_name(r.entity) for r in names}
    real_names = {_telling_words(name): name for name in sorted(telling)}
    lengths, cache = {len(words) for words in real_names if words}, dict[str, list[str]]()

    def leaks(line: str) -> list[str]:
        if line not in cache:
            words = _words(line)
            runs = {words[at : at + length] for length in lengths for at in range(len(words))}
            cache[line] = [real_names[run] for run in runs if run in real_names and run not in hidden]
        return cache[line]

    found, n = [], 0
    for item in (item for item in items if item.setting == ABSTRACT):
        lines, n = [*(item.context or "").split("\n"), item.question, *item.gold], n + 1
        if leaked := sorted({name for line in lines for name in leaks(line)}):
            found.append(f"{item.item_id} shows {', '.join(leaked)}")
    if not n:
        return Finding("leaked_names", NOT_CHECKED, None, 0, "The suite has no abstract setting.")
    text = "No abstract item shows a real name."
    if found:
        text = f"{len(found):,} of the {n:,} abstract items show a real name."
    return Finding("leaked_names", warning_if(found), len(found), n, text, found)
