"""Reading a referee's decision. Only the last line counts, and only if it is exactly a verdict."""

import re
from typing import Literal, cast

Verdict = Literal["pass", "fail"]
Settles = Literal["yes", "no", "disproves"]


def _plain(line: str) -> str:
    """A line without letter case, Markdown emphasis, a full-width colon or a final full stop."""
    line = re.sub(r"[*_`]", "", line).replace("：", ":").lower()
    return re.sub(r" ?: ?", ": ", " ".join(line.split())).removesuffix(".").removesuffix("。")


def _last_line(text: str, label: str, choices: tuple[str, ...]) -> str | None:
    line = _plain(text.strip().rpartition("\n")[2])
    return next((choice for choice in choices if line == f"{label}: {choice}"), None)


def read_verdict(review: str) -> Verdict | None:
    return cast("Verdict | None", _last_line(review, "verdict", ("pass", "fail")))


def read_theorem_check(answer: str) -> Settles | None:
    return cast("Settles | None", _last_line(answer, "solves original problem", ("yes", "no", "disproves")))


def says_self_contained(review: str) -> bool:
    """Whether a review declares that the proposition needs nothing from the problem's text."""
    lines = {_plain(line) for line in review.splitlines()}
    return "self-contained: yes" in lines and "self-contained: no" not in lines
