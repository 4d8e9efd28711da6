"""A simulated model, which shows what the report finds. It starts from the right answers, and has planted faults."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from entailbench.asking.config import Model
from entailbench.asking.provider import ITEM_COLUMNS, Exchange, Prompt, Provider, Session, Shard
from entailbench.core import seeds
from entailbench.core.item import DECISION, DERIVATION, Item
from entailbench.core.reply import OK, Reply, calls_as_json
from entailbench.guessers.bounded import bounded_guess
from entailbench.tasks.registry import task_of
from entailbench.validation.sections import Count

_STEP = re.compile(r"(?m)^(STEP: .* FROM .*), \w+$")


class Simulated(Model):
    provider: Literal["simulated"]
    steps: Count
    """The rule applications, or solver conflicts, after which it loses its way."""


@dataclass(frozen=True, kw_only=True)
class _AnyItem(Item):
    """Has the columns of a taxonomy and of a policy that say which items a fault would spoil."""

    links: list[str] | None = None
    misreadings: list[str] | None = None
    misread_answers: list[str] | None = None

    @property
    def answers_by_misreading(self) -> dict[str, str]:
        answers = zip(self.misreadings or (), self.misread_answers or (), strict=True)
        return {name: answer for name, answer in answers if answer and self.family == DECISION}


def _commonest(names: Iterable[str]) -> str | None:
    return min(Counter(names).items(), key=lambda pair: (-pair[1], pair[0]), default=[None])[0]


class SimulatedProvider(Provider[Simulated]):
    """It misreads one rule of a policy, denies one link of a taxonomy, and otherwise stops after its `steps`."""

    config_class, item_class = Simulated, _AnyItem

    def check(self, budget_usd: float | None) -> str:
        return "a simulated model"

    def in_words(self) -> str:
        return "a simulated model: a program with planted faults"

    def item_columns(self) -> list[str]:
        of_kinds = ["formal_problem", "links", "misreadings", "misread_answers"]
        return [*ITEM_COLUMNS, "evidence", "depth", "proof", *of_kinds]

    def answer(self, shard: Shard, session: Session) -> list[Exchange]:
        items = [item for item in shard.items if isinstance(item, _AnyItem)]
        misread = _commonest(name for item in items for name in item.answers_by_misreading)
        denied = _commonest(item.proof[0] for item in items if item.links)

        def text_for(item: _AnyItem) -> str:
            task, (answer, confidence) = task_of(item.answer_type), bounded_guess(self.config.steps, item)
            if item.answer_type == DERIVATION and confidence < 1:
                return _with_a_slip(task.reference_reply(item), item.item_id)
            if item.misreadings is not None or item.links is not None:
                wrong = "false" if item.links and denied in item.proof else item.answers_by_misreading.get(str(misread))
                answer, confidence = [wrong] if wrong and task.picks_one else item.gold, 0.9
            return task.write(item, answer, confidence, 0, confidence > 0.5)

        def reply(item: _AnyItem) -> Reply:
            text = text_for(item)
            return Reply(OK, text, tool_calls=calls_as_json(task_of(item.answer_type).written_calls(text)))

        return [Exchange(Prompt(item), reply(item)) for item in items]


def _with_a_slip(derivation: str, seed: str) -> str:
    """Leaves out one step's last reason, or else stops after that step."""
    rng, steps = seeds.generator("slip", seed), list(_STEP.finditer(derivation))
    if not steps:
        return ""
    step = rng.choice(steps)
    if step is steps[-1] or rng.random() < 0.7:
        return derivation[: step.end(1)] + derivation[step.end() :]
    return derivation[: step.end()] + derivation[derivation.rindex("\n") :]
