"""What one call in the sandbox returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    stdout: str = ""
    stderr: str = ""
    result: str | None = None
    """The `repr` of the last expression, unless there is none or it is None."""
    truncated: bool = False
    sympy_version: str | None = None
    error: str | None = None
    """A traceback, or why the code was stopped or refused. None when it ran to its end."""
    reset: bool = False
    """Earlier definitions are gone: lost in this call (`error` says so) or before it (`stderr` says so)."""

    def to_json(self) -> dict[str, str | bool | None]:
        return {
            "stdout": self.stdout,
            "stderr": self.stderr,
            "result": self.result,
            "truncated": self.truncated,
            "sympyVersion": self.sympy_version,
            "error": self.error,
            "reset": self.reset,
        }


def fit(parts: dict[str, str], limit: int) -> dict[str, str]:
    """Cut `parts` to `limit` characters in all. Short ones stay whole, so a flood of prints cannot hide the error."""
    fitted = {}
    for done, name in enumerate(sorted(parts, key=lambda name: len(parts[name]))):
        text, share = parts[name], limit // (len(parts) - done)
        if len(text) > share:
            # An ellipsis keeps a cut number from passing for a whole one. A traceback has its point at the end.
            text = "…" + text[1 - share :] if name == "error" else text[: share - 1] + "…"
        fitted[name] = text
        limit -= len(text)
    return fitted
