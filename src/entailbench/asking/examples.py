"""Puts worked examples before the prompts of a model that has `shots`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any

from entailbench.core import seeds
from entailbench.core.errors import UserError
from entailbench.core.item import DERIVATION, PROMPT_COLUMNS, PROOF, Item, explain
from entailbench.core.sampling import round_robin
from entailbench.tasks.registry import task_of
from entailbench.wording.templates import Templates

CHOSEN_BY = ["item_id", "group_id", "setting", "answer_type", "family", "gold", "split", "level", "turn"]
SHOWN = ["evidence", "explanation", "depth"]  # With the fields that scoring reads, and the prompts.


class Examples:
    """All items of one setting, answer type and family get the same examples, so that a provider can cache them."""

    def __init__(
        self,
        train: Sequence[Item],
        load: Callable[[Sequence[Item]], list[Item]],
        shots: int,
        seed: int,
        wording: Templates,
    ) -> None:
        """`train` has the train split's items, with the fields `CHOSEN_BY`. `load` returns some of them whole."""
        firsts = (item for item in train if not item.turn)
        # The lowest levels come first, as their examples are the shortest.
        self._train = sorted(firsts, key=lambda item: (item.level or 0, seeds.digest("shots", seed, item.item_id)))
        self._load, self._shots, self._seed, self._fill = load, shots, seed, wording.fill
        self._texts = cache(self._texts_for)

    def _choose(self, setting: str, answer_type: str, family: str) -> list[Item]:
        """Takes examples from different groups, and of each label in turn. The item's own family comes first."""
        alike = [item for item in self._train if (item.setting, item.answer_type) == (setting, answer_type)]
        by_label, groups = defaultdict(list), set[str]()
        for item in sorted(alike, key=lambda item: item.family != family):
            by_label[item.gold[0] if item.gold in (["true"], ["false"], ["unknown"]) else ""].append(item)
        # Where some families ask for a label and others for a name, the other sort comes last.
        asks_name, chosen = next(iter(by_label), "") == "", []
        unused = {label: (one for one in own if one.group_id not in groups) for label, own in by_label.items()}
        queues = [[unused[label] for label in unused if bool(label) != own] for own in (asks_name, not asks_name)]
        for item in chain.from_iterable(map(round_robin, queues)):
            groups.add(item.group_id)
            chosen.append(item)
            if len(chosen) == self._shots:
                return seeds.generator("shots", self._seed, family).sample(chosen, len(chosen))
        raise UserError(
            f"`shots: {self._shots}` needs as many groups of {answer_type} questions in the {setting} setting of the "
            f"train split, and there are {len(chosen)}. Lower `shots`, or raise the suite's `sample`."
        )

    def _texts_for(self, setting: str, answer_type: str, family: str) -> str:
        texts = []
        for number, item in enumerate(self._load(self._choose(setting, answer_type, family)), 1):
            text = self._fill(
                "examples.one",
                number=str(number),
                prompt=str(item.prompt),
                reply=task_of(item.answer_type).reference_reply(item),
            )
            texts.append(
                text
                if answer_type in (PROOF, DERIVATION)
                else f"{text}\n\n{self._fill('examples.reasons', reasons=explain(item))}"
            )
        return self._fill("examples.all", examples="\n\n".join(texts))

    def added_to(self, items: Iterable[Item]) -> list[Item]:
        """Returns the items with examples before their prompts. A dialogue gets them once."""

        def with_examples(item: Item) -> Item:
            start = self._texts(item.setting, item.answer_type, item.family)
            prompts: dict[str, Any] = {name: f"{start}\n\n{getattr(item, name)}" for name in PROMPT_COLUMNS.values()}
            return replace(item, **prompts)

        return [item if item.dialogue_id and item.turn else with_examples(item) for item in items]
