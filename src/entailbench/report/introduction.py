"""What a reader who has seen nothing else needs: what a suite asks, what its words mean, and one problem."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from entailbench.core.item import DECISION, DERIVATION, ENTAILED, INQUIRY, MISSING_FACT, REPAIR, Item, explain
from entailbench.report.explorer import Texts

CANDIDATES = 30  # Of so many items of a suite, the one that is quickest to read is the example.
LINES_AT_EACH_END = 7
# Each kind's description, and what a group is in it.
_KINDS = {
    "generated": (
        "Made-up logic puzzles. Each level takes about twice as many steps of reasoning as the one before.",
        "the problems that have the same words and different answers",
    ),
    "ontology": (
        "Questions about what follows from an ontology. The prompt shows the facts and rules that are needed.",
        "the questions about one root, which is the individual or class that their facts are gathered around",
    ),
    "hierarchy": (
        "Questions about a taxonomy, each in several wordings. The model must know the facts: none is shown.",
        "a cluster: one fact, or two facts and their conclusion, in all their wordings",
    ),
    "rules": (
        "Questions about what follows from a rule base.",
        "a dialogue, or questions that are worded alike and differ in their answers",
    ),
    "imported": ("A benchmark that was published or exported elsewhere.", "the questions about one subject"),
}
_EVIDENCE = {
    DERIVATION: "give its steps, and each is checked",
    MISSING_FACT: "name a missing fact",
    REPAIR: "name the statements to remove",
}
_SETTINGS = {
    "natural": "is plain English",
    "formal": "is the source's own notation",
    "abstract": "has made-up words for all names, so that knowledge cannot help",
    "closed_book": "shows no rules, so the model must know them",
    "open_book": "shows the rules",
}
_TERMS = {
    "Gold": "An item's right answer.",
    "Depth": "How many steps an item's proof has. A fact that is stated outright has depth 0.",
    "Family": "A type of question.",
}


class Example(NamedTuple):
    suite: str
    item: Item
    why: str

    @property
    def answer(self) -> str:
        spelled = dict(zip(self.item.options, self.item.spellings, strict=True))
        return ", ".join(spelled[one] for one in self.item.gold)

    @property
    def context(self) -> str:
        """Returns the rules and facts that the prompt shows, if any, with the middle of a long list left out."""
        lines = (self.item.context or "").strip().split("\n")
        if (left_out := len(lines) - 2 * LINES_AT_EACH_END) > 1:
            lines[LINES_AT_EACH_END:-LINES_AT_EACH_END] = [f"[{left_out:,} more lines]"]
        return "\n".join(lines)


def description(kind: str, answers: str | None, families: Collection[str]) -> str:
    if DECISION in families or INQUIRY in families:
        return "Cases to decide under a policy."
    if kind in _KINDS and answers in _EVIDENCE:
        return f"{_KINDS[kind][0].partition('.')[0]}. The model must {_EVIDENCE[answers]}."
    return _KINDS[kind][0] if kind in _KINDS else f"{kind.capitalize()} suite."


def terms(kind: str, settings: list[str], parts: list[str]) -> dict[str, str]:
    """Returns the meanings of the words that a suite's tables use."""
    found = {"Item": "One question in one setting."}
    if known := [f"{name.replace('_', ' ').capitalize()} {_SETTINGS[name]}." for name in settings if name in _SETTINGS]:
        found["Setting"] = " ".join(["The form in which a question is shown.", *known])
    here = f" Here it is {_KINDS[kind][1]}." if kind in _KINDS else ""
    found["Group"] = f"Items that tend to be right or wrong together, and so count as one for an interval.{here}"
    if any(part.endswith("hop") for part in parts):
        found["Hop"] = "How far the facts reach. At 1 hop they mention the root, and at 2 also those next to it."
    return found | _TERMS


def _candidates(suite: str, items: pd.DataFrame, texts: Texts) -> Iterator[Item]:
    proved = items.assign(position=items.groupby("part").cumcount())
    proved = proved[(proved["evidence"] == ENTAILED) & (proved["depth"] != 0) & proved["dialogue_id"].isna()]
    gaps = (proved["depth"].fillna(2) - 2).abs()
    nearest = proved.loc[gaps.to_numpy() == gaps.min()]
    for part, own in nearest.head(CANDIDATES).groupby("part"):
        yield from texts.whole_items(suite, str(part), own["position"].tolist())


def example_of(items: Mapping[str, pd.DataFrame], texts: Texts) -> Example | None:
    """Returns a short problem that needs reasoning, from the first suite that has one."""
    for suite, own in items.items():
        if found := [item for item in _candidates(suite, own, texts) if item.prompt and item.explanation]:
            item = min(found, key=lambda item: (item.setting == "formal", len(item.prompt or "") + len(explain(item))))
            return Example(suite, item, explain(item))
    return None
