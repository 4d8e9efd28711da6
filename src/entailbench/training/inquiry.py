"""An inquiry as an environment, for a training loop or an agent of your own."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from entailbench.asking.episode import Episode
from entailbench.asking.provider import Prompt
from entailbench.core.errors import UserError
from entailbench.core.item import INQUIRY, PROMPT_COLUMNS, Item
from entailbench.core.reply import OK, Message, Reply, Request, Score
from entailbench.tasks.registry import score_episode


class Step(NamedTuple):
    """`messages` is the conversation so far. The `reward` is 0, and there is no `score`, until it `is_done`."""

    messages: list[Message]
    reward: float
    is_done: bool
    score: Score | None


class Inquiry:
    """One episode, as the workflow would run it. Without `tool_calling`, a reply writes `LOOK UP: name`."""

    def __init__(self, item: Item, mode: str = "cot", tool_calling: bool = True) -> None:
        if item.answer_type != INQUIRY or mode not in PROMPT_COLUMNS:
            raise UserError("Inquiry takes an item of a policy with `families: [inquiry]`, and zero_shot or cot.")
        self._prompt, self._tool_calling = Prompt(item, mode), tool_calling
        self.tools = self._prompt.tools if tool_calling else []
        self.reset()

    def reset(self) -> list[Message]:
        """Starts again, and returns the first messages."""
        self._episode = Episode([self._prompt], None, self._request, self._tool_calling)
        return self._last.messages

    def _request(self, _: Prompt, messages: list[Message]) -> Request:
        self._last = Request("", tuple(messages), None, self.tools)
        return self._last

    def step(self, reply: str | Mapping[str, Any]) -> Step:
        """Takes the model's text, or its message with `content` and `tool_calls` in OpenAI's form."""
        if not self._episode.request:
            raise UserError("This inquiry has ended. Call `reset` to start it again.")
        message = {"content": reply} if isinstance(reply, str) else reply
        calls = json.dumps(message["tool_calls"]) if message.get("tool_calls") else None
        self._episode.take(Reply(OK, message.get("content") or "", tool_calls=calls))
        if self._episode.request:
            return Step(self._last.messages, 0.0, False, None)
        ((_, whole),) = self._episode.answers
        score = score_episode(self._prompt.item, whole.text, whole.status, whole.tool_calls)
        return Step([*self._last.messages, {"role": "assistant", **message}], score.score, True, score)
