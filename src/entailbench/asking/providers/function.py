"""`provider: python`: a function in the project's folder, such as a whole assistant."""

import asyncio
import inspect
import os
import pkgutil
import sys
import traceback
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from entailbench.asking.config import SECRET_NAME, Limits, Price, StoredModel
from entailbench.asking.faults import UNCOUNTED, FatalFault, TransientFault, require_answer, within
from entailbench.asking.provider import Session
from entailbench.asking.providers.openai.config import without_key
from entailbench.asking.providers.openai.responses import message_reply
from entailbench.asking.sender import Sender
from entailbench.asking.stored import StoredProvider
from entailbench.asking.workers import Worker
from entailbench.core import seeds
from entailbench.core.files import file_digest
from entailbench.core.local_modules import NewImports, files_run_by
from entailbench.core.progress import log
from entailbench.core.reply import OK, Reply, Request
from entailbench.validation.sections import Count, LocalFile, Whole, with_folders


def _check_function_name(name: str) -> str:
    module, _, function = name.partition(":")
    if not all(part.isidentifier() for part in [*module.split("."), *function.split(".")]):
        raise ValueError('must name a module and its function, as in "my_agent:answer" for my_agent.py')
    files_run_by(module)
    return name


class Function(Limits, StoredModel):
    provider: Literal["python"]
    model: Annotated[str, AfterValidator(_check_function_name)]
    """A module in the project's folder and its function, such as `my_agent:answer`."""
    files: Annotated[list[LocalFile], with_folders()] = []
    """Further files and folders that the replies depend on. If one changes, the function is asked again."""
    price: Price | None = None
    max_tokens: Count | None = None
    """The most tokens that a reply may cost, for `budget_usd`."""
    concurrency: Count = 1
    retries: Annotated[Whole, Field(ge=0)] = 3

    @cached_property
    def hashes(self) -> dict[str, str]:
        paths = [*files_run_by(self.model.partition(":")[0]), *self.files]
        return {path: file_digest(Path(path)) for path in sorted(paths)}

    def identity(self) -> dict[str, Any]:
        keys = self.model_dump(include={"provider", "model", "revision"}, exclude_none=True)
        return keys | {"files": seeds.digest(self.hashes)[:16]}


def _logged(error: BaseException) -> str:
    """Logs the traceback, and returns words for the report. Those lack the error's text, which may hold a key."""
    trace = "".join(traceback.format_exception(error))
    for secret in (value for name, value in os.environ.items() if SECRET_NAME.search(name)):
        trace = without_key(secret, trace)
    log.warning("%s", trace)
    return f"{type(error).__name__}, with its traceback in results/logs/"


class _Caller:
    """Imports the function in the thread that runs it, and keeps that thread and the event loop for the whole job."""

    def __init__(self, name: str, files: tuple[str, ...]) -> None:
        sys.path.insert(0, str(Path.cwd()))
        self._idle, self._runner, self._imports = [Worker().started()], asyncio.Runner(), NewImports(files)
        try:
            self._function = self._idle[0].submit(partial(pkgutil.resolve_name, name)).result()
            self._parameters = inspect.signature(self._function).parameters
        except (Exception, SystemExit) as error:
            missing = f": {error}" if isinstance(error, ImportError | AttributeError) else ""
            raise FatalFault(f"{name} could not be loaded ({_logged(error)}){missing}. Mend it.") from None
        self._loop_thread = self._idle.pop() if inspect.iscoroutinefunction(self._function) else Worker().started()

    def run(self, sender: Sender, seconds: float) -> None:
        running = sender.run(lambda request: within(seconds, self._call(request)))
        self._loop_thread.submit(partial(self._runner.run, running)).result()

    async def _call(self, request: Request) -> Reply:
        arguments = {"tools": list(request.tools)} if "tools" in self._parameters else {}
        if request.tools and not arguments:
            raise FatalFault("these questions come with tools, so the function must take `messages` and `tools`.")
        worker = self._idle.pop() if self._idle else Worker().started()
        future = worker.submit(partial(self._function, request.messages, **arguments))
        try:
            given = await asyncio.wrap_future(future)
            given = await given if inspect.isawaitable(given) else given
        except (Exception, SystemExit) as error:
            raise TransientFault(f"the function raised {_logged(error)}", billed=UNCOUNTED) from None
        finally:
            self._idle += [worker] if future.done() else []
        if unlisted := self._imports.unlisted():
            raise FatalFault(f"the function imports {unlisted}, where an edit would go unnoticed. Add it to `files`.")
        message = {"content": given} if isinstance(given, str | None) else given
        if isinstance(message, dict) and message.keys() & {"content", "tool_calls"}:
            given = message_reply(message, OK)
        if not isinstance(given, Reply):
            raise FatalFault(f"the function must return a text, a Reply or a dict with `content`, not {given!r:.60}.")
        return require_answer(request, given)


_caller_of = cache(_Caller)


class FunctionProvider(StoredProvider[Function]):
    config_class = Function

    def __init__(self, name: str, config: Function) -> None:
        super().__init__(name, config)
        self.output_cap = config.max_tokens

    def run(self, sender: Sender, session: Session) -> None:
        _caller_of(self.config.model, tuple(self.config.hashes)).run(sender, self.config.timeout_seconds)

    def input_files(self) -> list[str]:
        return [*super().input_files(), *self.config.hashes]

    def check(self, budget_usd: float | None) -> str:
        self.require_keepable_budget(budget_usd)
        return f"it is known by {', '.join(self.config.hashes)[:200]}; the function is not tried"

    def in_words(self) -> str:
        return f"the Python function {self.config.model}"

    def queue(self, others: object) -> str:
        return self.config.model
