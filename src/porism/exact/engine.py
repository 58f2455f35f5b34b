"""The exact engine's front door. SymPy and z3 load only in a child process, which is killed when time is up."""

import asyncio
import threading
from typing import Any

from porism.base.text import is_chinese
from porism.exact.claims.language import Unreadable, speaking
from porism.exact.decision import Decision
from porism.exact.processes import ask_child
from porism.exact.reading.grammar.statement import screen

__all__ = ["Decision", "check_claim", "decide", "decide_async"]


def decide(statement: str, *, seconds: float = 10) -> Decision:
    """Prove or refute a statement, or say why not. Blocks for at most `seconds`; safe to call from any thread."""
    return _decide({"statement": statement}, [statement], seconds, threading.Event())


async def decide_async(statement: str, *, seconds: float = 10) -> Decision:
    """Like `decide`. Cancelling it ends the work at once."""
    return await _in_thread({"statement": statement}, [statement], seconds)


async def check_claim(variables: dict[str, str], hypotheses: list[str], claim: str, *, seconds: float = 10) -> Decision:
    """Decide `claim` under `hypotheses`, for all values of `variables` (name -> domain, such as "positive integer")."""
    request = {"variables": variables, "hypotheses": hypotheses, "claim": claim}
    return await _in_thread(request, [claim, *hypotheses], seconds)


async def _in_thread(request: dict[str, Any], texts: list[str], seconds: float) -> Decision:
    cancelled = threading.Event()
    try:
        return await asyncio.to_thread(_decide, request, texts, seconds, cancelled)
    finally:
        cancelled.set()


def _decide(request: dict[str, Any], texts: list[str], seconds: float, cancelled: threading.Event) -> Decision:
    chinese = is_chinese(" ".join(texts))
    with speaking(chinese=chinese):
        try:
            for text in texts:
                screen(text, beside=", ".join(request.get("variables", ())))
        except Unreadable as error:
            return Decision("unknown", reason=str(error))
        return ask_child({**request, "chinese": chinese}, seconds, cancelled)
