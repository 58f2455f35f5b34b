"""The guarded Python process in which models compute."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from porism.sandbox.result import Result
    from porism.sandbox.session import PythonSession
    from porism.sandbox.settings import PythonSettings

__all__ = ["PythonSession", "PythonSettings", "Result"]

_HOMES = {"PythonSession": "session", "PythonSettings": "settings", "Result": "result"}


def __getattr__(name: str) -> object:
    # On demand, so that importing `porism.sandbox.level` does not load pydantic.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
