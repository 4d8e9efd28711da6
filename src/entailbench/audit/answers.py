"""Checks of the gold: that its labels are balanced, that it follows, and that no question is asked twice."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from entailbench.audit.finding import NOT_CHECKED, Finding, warning_if
from entailbench.core.item import CLOSED_WORLD, ENTAILED, INQUIRY, PUBLISHED, REFUTED, Item
from entailbench.tasks.registry import task_of

_LABEL_BY_EVIDENCE = {ENTAILED: "true", REFUTED: "false", CLOSED_WORLD: "false"}
MOST_OVER_EVEN = 0.1
MOST_IN_A_FAMILY, SMALLEST_FAMILY = 0.8, 30


def _group_items(items: Iterable[Item]) -> dict[str, dict[str, list[Item]]]:
    """Groups the items by answer type, and within each type by question id."""
    found: dict[str, dict[str, list[Item]]] = defaultdict(lambda: defaultdict(list))
    for item in items:
        found[item.answer_type][item.question_id].append(item)
    return dict(sorted(found.items()))


def label_balance(items: Sequence[Item]) -> Iterator[Finding]:
    """Yields a finding for each answer type with labels. It warns if one label dominates, overall or in a family."""
    for answer_type, questions in _group_items(item for item in items if task_of(item.answer_type).labels).items():
        firsts, families = [own[0] for own in questions.values()], defaultdict[str, Counter[str]](Counter)
        for item in firsts:
            families[item.family][item.gold[0].upper()] += 1
        labels, n = sum(families.values(), Counter[str]()).most_common(), len(firsts)
        is_uneven = labels[0][1] / n > 1 / len(firsts[0].options) + MOST_OVER_EVEN
        lopsided = [
            f"{family}: {count:,} of {own.total():,} are {label}"
            for family, own in sorted(families.items())
            for label, count in own.most_common(1)
            if own.total() >= SMALLEST_FAMILY and count > MOST_IN_A_FAMILY * own.total()
        ]
        name, shares = task_of(answer_type).title, ", ".join(f"{count / n:.0%} {label}" for label, count in labels)
        text = f"The gold of the {n:,} {name} questions is {shares}."
        if len(labels) == 1:
            text = f"Every one of the {n:,} {name} questions has the gold {labels[0][0]}."
        elif lopsided:
            text += f" In {len(lopsided)} of {len(families)} families it is nearly always the same."
        if is_uneven or lopsided:
            text += " Read each accuracy beside the baselines."
        yield Finding("label_balance", warning_if(is_uneven or lopsided), labels[0][1], n, text, lopsided, answer_type)


def _gold_fault(items: Sequence[Item]) -> str | None:
    """Says what is wrong with the gold of one question, given its item in each setting. Returns None if nothing is."""
    for item in items:
        evidence, gold = item.evidence, item.gold
        labels = task_of(item.answer_type).labels
        if not set(gold) <= set(item.options):
            return "the gold is not among the options"
        if not labels:
            if evidence not in (ENTAILED, PUBLISHED):
                return " ".join(item.explanation)
        elif gold != items[0].gold:
            return "the gold differs between settings"
        elif evidence != PUBLISHED and gold != [_LABEL_BY_EVIDENCE.get(evidence, labels[-1])]:
            return f"the gold is {gold[0].upper()}, and the fact is {evidence}"
        if evidence == ENTAILED and not item.proof:
            return "it has no proof"
    return None


def wrong_gold(items: Sequence[Item]) -> Iterator[Finding]:
    """Yields a finding for each answer type. It warns if a published gold disagrees with our `evidence`."""
    for answer_type, questions in _group_items(items).items():
        faults = [
            f"{name} ({' '.join(getattr(own[0], end) or '?' for end in ('subject', 'predicate', 'object'))}): {fault}"
            for name, own in questions.items()
            if (fault := _gold_fault(own))
        ]
        name = task_of(answer_type).title
        checked = sum(any(item.evidence != PUBLISHED for item in own) for own in questions.values())
        if not (checked or faults):
            text = f"The gold of the {len(questions):,} {name} questions is as published, and is not proved."
            yield Finding("wrong_gold", NOT_CHECKED, None, 0, text, (), answer_type)
            continue
        text = f"The gold of all {checked:,} {name} questions agrees with the verdict that was proved for each."
        if closed := sum(own[0].evidence == CLOSED_WORLD for own in questions.values()):
            text += f" For {closed:,}, that verdict is only that the source lacks the fact."
        if faults:
            text = f"The gold of {len(faults):,} of {checked:,} {name} questions does not follow."
        if checked < len(questions):
            text += f" Another {len(questions) - checked:,} could not be checked."
        yield Finding("wrong_gold", warning_if(faults), len(faults), checked, text, faults, answer_type)


def duplicates(items: Iterable[Item], premises: Collection[str] = ()) -> Finding:
    """Counts the items that repeat another's setting, context and question, and in a dialogue its earlier turns too.

    A repeat is no fault if it or the first is among the `premises` of another group, and the intervals allow for it.
    """
    firsts: dict[bytes, tuple[str, list[str], str, str | None]] = {}
    repeats, conflicts, key, n, excused = [], [], b"", 0, 0
    for item in (
        item for item in items if item.answer_type != INQUIRY
    ):  # Those share a prompt, and differ in the case.
        # If the context was not published, the item's group stands in for it.
        context = f"{item.part} {item.group_id}" if item.context is None else item.context
        before = key if item.dialogue_id and item.turn else b""
        key, n = hashlib.sha256(before + f"{item.setting}\0{context}\0{item.question}".encode()).digest(), n + 1
        first, gold, group, concept = firsts.setdefault(key, (item.item_id, item.gold, item.group_id, item.concept_id))
        if first != item.item_id and gold != item.gold:
            conflicts.append(f"{item.item_id} repeats {first}, with another gold")
        elif first != item.item_id:
            repeats.append(f"{item.item_id} repeats {first}")
            is_premise = group != item.group_id and (first in premises or item.item_id in premises)
            excused += is_premise and concept is not None and concept == item.concept_id
    count = len(repeats) + len(conflicts)
    text = f"{count:,} of {n:,} items repeat another's question and context" if count else "No item repeats another"
    text += f", {len(conflicts):,} of them with another gold." if conflicts else "."
    if excused:
        text += " Clusters share premises by design. Each is paid for once, and the intervals allow for it."
    return Finding("duplicates", warning_if(count > excused), count, n, text, conflicts + repeats)
