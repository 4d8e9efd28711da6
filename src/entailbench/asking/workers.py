"""Lets the sender, which is asynchronous, call plain functions."""

from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any, Self, TypeVar

T = TypeVar("T")


class Worker:
    """Makes calls in turn, in the one thread that serves it. Unlike an executor's, a stuck thread lets the job end."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()

    def submit(self, call: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()
        self._calls.put((future, call))
        return future

    def serve(self) -> None:
        while waiting := self._calls.get():
            future, call = waiting
            try:
                future.set_result(call())
            except BaseException as error:
                future.set_exception(error)

    def started(self) -> Self:
        Thread(target=self.serve, daemon=True).start()
        return self

    def stop(self) -> None:
        self._calls.put(None)
