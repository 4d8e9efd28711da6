"""The baselines, which need no language model. Their answers are written as replies, and parsed like any model's."""

import json
from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import model_validator

from entailbench.asking.config import Model
from entailbench.asking.provider import ITEM_COLUMNS, Exchange, Prompt, Provider, Session, Shard
from entailbench.core.item import Item
from entailbench.core.reply import OK, Reply, calls_as_json
from entailbench.guessers.strategies import IN_WORDS, Guessers
from entailbench.tasks.registry import task_of
from entailbench.validation.sections import Count


class Baseline(Model):
    provider: Literal["baseline"]
    strategy: Literal[
        "always_true", "always_false", "random", "prior", "words", "lookup", "bounded", "oracle", "look_up_all"
    ]
    steps: Count | None = None
    """For `bounded`: the rule applications, or solver conflicts, after which it stops."""

    @model_validator(mode="after")
    def _check_steps(self) -> Self:
        if self.strategy == "bounded" and not self.steps:
            raise ValueError("has `strategy: bounded`, which needs `steps`; add it, as in `steps: 16`")
        if self.steps and self.strategy != "bounded":
            raise ValueError("has `steps`, which only `strategy: bounded` takes; remove it")
        return self


def _every_call(tools: Sequence[dict[str, Any]]) -> list[tuple[str, str]]:
    """Returns a call with each value that a tool's argument lists."""
    fields = ((tool["function"]["name"], tool["function"]["parameters"]["properties"]) for tool in tools)
    return [(name, json.dumps({key: one})) for name, own in fields for key in own for one in own[key].get("enum", ())]


class BaselineProvider(Provider[Baseline]):
    config_class, is_baseline = Baseline, True

    def check(self, budget_usd: float | None) -> str:
        return "a baseline"

    def in_words(self) -> str:
        return f"a program that {IN_WORDS[self.config.strategy].format(steps=self.config.steps)}"

    def item_columns(self) -> list[str]:
        return [*ITEM_COLUMNS, *(["formal_problem", "evidence", "depth"] if self.config.steps else [])]

    def answer(self, shard: Shard, session: Session) -> list[Exchange]:
        guessers, strategy = Guessers(shard.part_items, session.seed, self.config.steps or 0), self.config.strategy

        def reply(item: Item) -> Reply:
            answer, confidence = guessers.guess(strategy, item)
            has_proof = strategy in ("oracle", "bounded", "look_up_all") and confidence == 1
            task = task_of(item.answer_type)
            text = task.write(item, answer, confidence, 0, has_proof)
            calls = _every_call(task.tools(item)) if strategy == "look_up_all" else task.written_calls(text)
            return Reply(OK, text, tool_calls=calls_as_json(calls))

        return [Exchange(Prompt(item), reply(item)) for item in shard.items]
