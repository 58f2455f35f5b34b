"""Prove, remember and study mathematics with a language model, within a budget. See docs/api.md."""

from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"
__all__ = ["CheckResult", "Decision", "PorismError", "SolveResult", "Vault", "check", "decide", "solve"]

if TYPE_CHECKING:
    from porism.api import CheckResult, Decision, PorismError, SolveResult, Vault, check, decide, solve


def __getattr__(name: str) -> Any:
    # On first use, so that the command and the sandbox do not pay for importing everything.
    if name not in __all__:
        raise AttributeError(f"module 'porism' has no attribute {name!r}")
    from porism import api

    return getattr(api, name)
