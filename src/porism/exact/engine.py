"""The exact engine's front door. SymPy and z3 load only in a child process, which is killed when time is up."""

import asyncio
import json
import threading
from typing import Any

from porism.base.text import is_chinese
from porism.exact.claims.certificate import Certificate, Invalid
from porism.exact.claims.language import Unreadable, speaking
from porism.exact.decision import Decision, Verification
from porism.exact.processes import ask_child
from porism.exact.reading.topics.statement import screen

__all__ = ["CLAIM_SYNTAX", "Decision", "Verification", "check_claim", "decide", "decide_async", "verify"]

CLAIM_SYNTAX = (
    "Declare every letter in `variables` with a domain: integer, positive integer, nonnegative integer, prime, "
    "rational, real, positive real, complex, or an interval such as [0, 1]. "
    "Each hypothesis, and the claim, is one statement in LaTeX or plain text: `x*y/(x + y) <= sqrt(x*y)/2`, "
    "`6 divides n^3 - n`, `(2n + 1)^2 ≡ 1 (mod 8)`, `x != 0`, `n^2 + n is even`, `sum_{k=1}^{n} (2k - 1) = n^2`, "
    "`there is an integer k such that n^2 + n = 2k`. Join statements with and, or, implies or iff; bracket a mixture: "
    "`(x > 1 and y > 1) or x*y <= x + y`. "
    "Functions: sqrt, abs, floor, ceil, min, max, gcd, lcm, binom, factorial, sin, cos, tan, exp, ln. "
    "Define any other in a hypothesis, such as f(t) = t^2 + 1 for all real t. "
    "Write * for products, bracket every denominator and exponent, and add hypotheses that keep denominators from 0."
)
"""How to write the arguments of `check_claim`, for a model or a person."""


def decide(statement: str, *, seconds: float = 10) -> Decision:
    """Prove or refute a statement, or say why not. Gets `seconds` once the engine has started. Thread-safe."""
    return _decide({"statement": statement}, [statement], seconds, threading.Event())


async def decide_async(statement: str, *, seconds: float = 10) -> Decision:
    """Like `decide`. Cancelling it ends the work at once."""
    return await _in_thread({"statement": statement}, [statement], seconds)


async def check_claim(variables: dict[str, str], hypotheses: list[str], claim: str, *, seconds: float = 10) -> Decision:
    """Decide `claim` under `hypotheses`, for all values of `variables` (name -> domain, such as "positive integer")."""
    request = {"variables": variables, "hypotheses": hypotheses, "claim": claim}
    return await _in_thread(request, [claim, *hypotheses], seconds)


def verify(certificate: object, *, seconds: float = 10) -> Verification:
    """Read the certificate's statement afresh, and recheck its proof with the kernel alone. Takes any JSON value."""
    try:
        request, texts = _request_for(Certificate.from_json(certificate))
    except Invalid as error:
        return Verification(False, reason=str(error))
    reply = _ask({**request, "certificate": certificate}, texts, seconds, threading.Event())
    return Verification(**reply) if "valid" in reply else Verification(False, reason=reply["reason"])


def _request_for(certificate: Certificate) -> tuple[dict[str, Any], list[str]]:
    if not certificate.in_parts:
        return {"statement": certificate.statement}, [certificate.statement]
    try:
        given = json.loads(certificate.statement)
        request = {name: given[name] for name in ("variables", "hypotheses", "claim")}
        texts = [given["claim"], *given["hypotheses"]]
        if all(isinstance(text, str) for text in (*texts, *given["variables"].values())):
            return request, texts
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise Invalid("Its statement does not hold variables, hypotheses and a claim.")


async def _in_thread(request: dict[str, Any], texts: list[str], seconds: float) -> Decision:
    cancelled = threading.Event()
    try:
        return await asyncio.to_thread(_decide, request, texts, seconds, cancelled)
    finally:
        cancelled.set()


def _decide(request: dict[str, Any], texts: list[str], seconds: float, cancelled: threading.Event) -> Decision:
    return Decision.from_json(_ask(request, texts, seconds, cancelled))


def _ask(request: dict[str, Any], texts: list[str], seconds: float, cancelled: threading.Event) -> dict[str, Any]:
    chinese = is_chinese(" ".join(texts))
    with speaking(chinese=chinese):
        try:
            for text in texts:
                screen(text, beside=", ".join(request.get("variables", ())))
        except Unreadable as error:
            return Decision("unknown", reason=str(error)).to_json()
        return ask_child({**request, "chinese": chinese}, seconds, cancelled)
