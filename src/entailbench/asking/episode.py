"""An episode is the turns between one model and one item, or the items of one dialogue."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from entailbench.answers.cleaning import without_thinking
from entailbench.asking.provider import Prompt
from entailbench.core import seeds
from entailbench.core.errors import UserError
from entailbench.core.reply import FAILED, OK, TOO_LONG, TRUNCATED, Message, Reply, Request, calls_as_json

NO_REPLY = "(no reply)"  # Some providers refuse a conversation that has an empty message.
_AMOUNTS = [name for name in vars(Reply(OK)) if name.endswith(("_tokens", "_usd", "seconds"))]


class Episode:
    """`request` is the turn that is due, or None after the last. `answers` has each finished prompt's key and reply."""

    request: Request | None

    def __init__(
        self,
        prompts: Sequence[Prompt],
        system: str | None,
        request_for: Callable[[Prompt, list[Message]], Request],
        has_tool_calling: bool = True,
    ) -> None:
        self.prompts, self._request_for, self._has_tool_calling = prompts, request_for, has_tool_calling
        self.answers: list[tuple[str | None, Reply]] = []
        self._turns: list[Reply] = []  # The model's replies since the last prompt.
        self._messages: list[Message] = [{"role": "system", "content": system}] if system else []
        self._send(self._opening())

    @property
    def prompt(self) -> Prompt:
        return self.prompts[len(self.answers)]

    @property
    def _writes_calls(self) -> bool:
        return not self._has_tool_calling and bool(self.prompt.tools)

    def _opening(self) -> Message:
        task, parts = self.prompt.task, [self.prompt.text]
        if task and self._writes_calls:
            if not (how := task.how_to_write_calls()):
                raise UserError(f"The task {task.name} needs a model with tool calling. Ask another, or `serve` one.")
            parts.append(how)
        return {"role": "user", "content": "\n\n".join(parts)}

    def _send(self, *messages: Message) -> None:
        self._messages += messages
        self.request = self._request_for(self.prompt, self._messages)

    def take(self, reply: Reply) -> None:
        """Takes the reply to `request`, and makes the next one, with the tools' results or the next prompt."""
        request, self.request = self.request, None
        assert request
        if self.prompt.task and self._writes_calls:
            reply = replace(reply, tool_calls=calls_as_json(self.prompt.task.written_calls(reply.text)))
        self._turns.append(reply)
        calls = json.loads(reply.tool_calls) if reply.tool_calls and self.prompt.tools and reply.status == OK else []
        if calls and len(self._turns) < self.prompt.most_turns:
            results = list(map(self._result_of, calls))
            if self._writes_calls:
                answer = {"role": "user", "content": "\n".join(result["content"] for result in results)}
                return self._send({"role": "assistant", "content": _said(reply)}, answer)
            return self._send({"role": "assistant", "content": _said(reply) or None, "tool_calls": calls}, *results)
        self.answers.append((request.key, replace(self._whole_reply(), status=TRUNCATED if calls else reply.status)))
        self._turns, waiting = [], len(self.prompts) - len(self.answers)
        if reply.status in (FAILED, TOO_LONG):
            cause = f"an earlier turn of its dialogue failed: {reply.error}" if reply.status == FAILED else reply.error
            self.answers += [(None, Reply(reply.status, prompt_tokens=0, completion_tokens=0, error=cause))] * waiting
        elif waiting:
            answer = {"role": "assistant", "content": _said(reply) or NO_REPLY}
            self._send(answer, self._opening())

    def _result_of(self, call: dict[str, Any]) -> Message:
        task, function = self.prompt.task, call["function"]
        assert task
        result = task.use_tool(self.prompt.item, function["name"], function["arguments"])
        return {"role": "tool", "tool_call_id": call["id"], "content": result}

    def _whole_reply(self) -> Reply:
        """Returns the last turn's reply, with the tokens, costs and calls of all the prompt's turns."""
        if len(self._turns) == 1:
            return self._turns[0]
        amounts = {name: [getattr(turn, name) for turn in self._turns] for name in _AMOUNTS}
        sums: dict[str, Any] = {name: sum(filter(None, own)) for name, own in amounts.items() if any(own)}
        calls = [call for turn in self._turns for call in json.loads(turn.tool_calls or "[]")]
        return replace(self._turns[-1], tool_calls=json.dumps(calls), **sums)

    def foreseen(self) -> Iterator[tuple[str, str, int]]:
        """Yields each turn that may follow `request`: a key, its known text, and how many unknown texts it will hold.

        Those are replies and tools' results.
        """
        assert self.request
        key, text, unknown, taken = self.request.key, self.request.text, 0, len(self._turns) + 1
        for prompt in self.prompts[len(self.answers) :]:
            for turn in range(taken, prompt.most_turns):
                key, unknown = seeds.digest(key, prompt.text), unknown + (2 if turn else 1)
                text = text if turn else f"{text}\n{prompt.text}"
                yield key, text, unknown
            taken = 0


def _said(reply: Reply) -> str:
    """Leaves out the thinking. If a chat template dropped it, the server would seem to cut the prompt."""
    return without_thinking(reply.text).strip()
