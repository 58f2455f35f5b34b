"""Clients give up on a call after a minute. Slow work goes on, and the same call made again collects it."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Generic, TypeVar

from porism.base.aio import cancel_all

T = TypeVar("T")

STILL_RUNNING = {
    "status": "running",
    "message": "This is taking a while, and goes on. Make the very same call again for the result; that costs nothing.",
}
# A result that nobody collected is dropped before it can pass for a fresh one.
_KEPT_SECONDS = 300


class Patience(Generic[T]):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._tasks: dict[str, asyncio.Task[T]] = {}

    async def result(self, key: str, work: Callable[[], Coroutine[Any, Any, T]]) -> T | None:
        """The result of the work named `key`, or None if it is still going. Cancelling this leaves it going too."""
        if (task := self._tasks.get(key)) is None:
            task = self._tasks[key] = asyncio.create_task(work())
            task.add_done_callback(lambda done: done.get_loop().call_later(_KEPT_SECONDS, self._forget, key, done))
        await asyncio.wait([task], timeout=self.seconds)
        if not task.done():
            return None
        self._forget(key, task)
        return task.result()

    def _forget(self, key: str, task: asyncio.Task[T]) -> None:
        if self._tasks.get(key) is task:
            del self._tasks[key]

    async def close(self) -> None:
        await cancel_all(self._tasks.values())
