"""One process's line to the cluster. The database is used only from threads, so an outage never stops the loop."""

import asyncio
import os
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

from porism.base.errors import BadInput
from porism.cluster.letters import Letter, Member, Side
from porism.cluster.post import Post, Unreachable

T = TypeVar("T")

BEAT = 0.5
"""Seconds between signs of life."""
FAREWELL = 2.0
"""Seconds that a process gives each step of leaving. What is left over is found later."""
_STALL = 3.0


def own_name() -> str:
    return f"{socket.gethostname()} (process {os.getpid()})"


async def in_thread(function: Callable[..., T], *arguments: Any) -> T:
    """Like `asyncio.to_thread`, but the program can exit while a server that hangs keeps the thread waiting."""
    result: Future[T] = Future()
    result.set_running_or_notify_cancel()

    def call() -> None:
        try:
            result.set_result(function(*arguments))
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return await asyncio.wrap_future(result)


async def persist(function: Callable[..., T], *arguments: Any) -> T:
    """Call until the database answers. `Line.exchange` is the one that reports the outage."""
    while True:
        with suppress(Unreachable):
            return await in_thread(function, *arguments)
        await asyncio.sleep(BEAT)


class Line:
    def __init__(self, post: Post, me: Member, side: Side, tell: Callable[[str], None]) -> None:
        self.post, self.me = post, me
        self.outgoing: list[Letter] = []
        self.others: dict[str, Member] = {}
        """The other side: a coordinator's workers, or a worker's coordinators."""
        self.looked = 0.0
        """When `others` was read. Every letter that they sent before then has been handed over."""
        self.down = False
        self._side, self._tell = side, tell
        self._other_side: Side = "worker" if side == "coordinator" else "coordinator"
        self._read: list[Letter] = []
        self._steady_since = time.monotonic()
        self._news = asyncio.Event()

    async def check(self) -> None:
        """Reach the database, and refuse to go on if all who are there run another version."""
        await in_thread(self.post.prepare)
        self.others = await in_thread(self.post.members, self._other_side)
        live = [member for member in self.others.values() if member.live]
        if live and not any(member.fits for member in live):
            raise BadInput(f"The {self._other_side} {live[0].mismatch()}")

    async def join(self) -> None:
        await in_thread(self.post.join, self.me, self._side)
        await in_thread(self.post.sweep)

    def hurry(self) -> None:
        self._news.set()

    async def rest(self, seconds: float) -> None:
        """Wait between exchanges, but not past a call of `hurry`."""
        if self.down:
            await asyncio.sleep(BEAT)
            return
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._news.wait()

    async def exchange(self) -> list[Letter]:
        """Send what is waiting and return what has come. The next exchange discards it, so handle it first."""
        self._news.clear()
        started, sending = time.monotonic(), list(self.outgoing)
        beating = self.me.model_copy() if started - self.looked >= BEAT else None
        try:
            others, self._read = await in_thread(self._exchange, self._read, sending, beating)
        except Unreachable as error:
            if not self.down:
                self._tell(f"{error} Waiting for it: no new request is granted, and no reply is lost.")
            self.down = True
            return []
        del self.outgoing[: len(sending)]
        if self.down or time.monotonic() - started > _STALL:
            self._steady_since = time.monotonic()
        if self.down:
            self._tell("The cluster's database is back.")
            self.down = False
        if others is not None:
            self.others, self.looked = others, started
        return self._read

    def _exchange(
        self, read: list[Letter], sending: list[Letter], me: Member | None
    ) -> tuple[dict[str, Member] | None, list[Letter]]:
        if read:
            self.post.discard(read)
        if sending:
            self.post.send(sending)
        if me:
            self.post.beat(me)
        others = self.post.members(self._other_side) if me else None
        return others, self.post.letters(self.me.id)

    def silence(self, member: Member) -> float:
        """How long it has been silent while it could have spoken: an outage of the database silences everyone."""
        return 0 if self.down else min(member.silent, self.looked - self._steady_since)

    async def leave(self, *, clear: bool) -> None:
        """Send the last letters and go, as far as the database can be reached."""

        def leave() -> None:
            if self.outgoing:
                self.post.send(self.outgoing)
            self.post.leave(self.me.id)
            if clear:
                self.post.clear(self.me.id)

        try:
            await asyncio.wait_for(in_thread(leave), FAREWELL)
        except (Unreachable, TimeoutError):
            self.down = True

    async def close(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(in_thread(self.post.close), BEAT)
