"""The three ways in which a call to a model fails. A fault is never an answer."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from entailbench.core.reply import CALLED_A_TOOL, FAILED, OK, TIMED_OUT, Reply, Request

T = TypeVar("T")
UNCOUNTED = Reply(FAILED)  # What a fault is `billed` for if its tokens are unknown.


class Fault(Exception):
    billed: Reply | None = None  # The tokens that the provider may charge for.


class TransientFault(Fault):
    """A retry may succeed. `wait` is the pause that the server asked for. `reached` says that a connection was made."""

    def __init__(
        self, cause: str, wait: float | None = None, reached: bool = True, billed: Reply | None = None
    ) -> None:
        super().__init__(cause)
        self.wait, self.reached, self.billed = wait, reached, billed


class Crowded(TransientFault):
    """The server has no room for so many requests at once."""


class FatalFault(Fault):
    """Every request would fail in the same way. The message has the cause and the fix."""


class PromptFault(Fault):
    """Sending this request again would not help, but other requests may be answered.

    `blames_settings` says that all would probably fail. `window` is the context length that the error states.
    """

    def __init__(
        self, cause: str, status: str = FAILED, blames_settings: bool = False, window: int | None = None
    ) -> None:
        super().__init__(cause)
        self.status, self.blames_settings, self.window = status, blames_settings, window


async def within(seconds: float, call: Awaitable[T]) -> T:
    """Limits the whole call. A limit on each read would not do, as some servers send blank lines while they queue."""
    try:
        return await asyncio.wait_for(call, seconds)
    except TimeoutError:
        raise TransientFault(f"{TIMED_OUT}, {seconds:g}", billed=UNCOUNTED) from None


def require_answer(request: Request | None, reply: Reply) -> Reply:
    """Raises a fault for a blank reply, as a busy server may send, and for calls of tools that were not offered."""
    if reply.is_blank:
        raise TransientFault("the reply is empty", billed=reply)
    if request and not request.tools and reply.status == OK and reply.tool_calls and not reply.text:
        fault = PromptFault(f"{CALLED_A_TOOL}, and gave no answer.")
        fault.billed = reply
        raise fault
    return reply
