"""What the engine says about one statement."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal

from porism.base.text import is_chinese
from porism.exact.claims.language import say, speaking

Verdict = Literal["proved", "refuted", "unknown"]


@dataclass(frozen=True)
class Decision:
    """All text is Markdown with `$LaTeX$`, in the statement's language."""

    verdict: Verdict
    reading: str = ""
    """How the statement was read, with its domains. Empty if it was not read."""
    counterexample: dict[str, str] | None = None
    """Exact values at which a refuted statement fails. None if the disproof needs none."""
    proof: str = ""
    """The proof, or the disproof."""
    method: str = ""
    """A short English name for how it was decided, such as "induction"."""
    reason: str = ""
    """Why the verdict is unknown."""
    answer: str | None = None
    """The answer to a question that was settled completely."""

    @property
    def counterexample_text(self) -> str:
        """Such as `a = 1, b = 2`; empty if there is none."""
        return ", ".join(f"{name} = {value}" for name, value in (self.counterexample or {}).items())

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def to_text(self) -> str:
        """The verdict and everything that goes with it, for a terminal."""
        with speaking(chinese=is_chinese(self.reading + self.reason)):
            verdicts = {"proved": ("Proved.", "已证明。"), "refuted": ("Refuted.", "已否证。")}
            paragraphs = [
                say(*verdicts.get(self.verdict, ("Unknown. ", "无法判定。"))) + self.reason,
                self.reading and say("Read as: ", "读作：") + self.reading,
                self.answer and say("Answer: ", "答案：") + self.answer,
                self.counterexample_text and say("Counterexample: ", "反例：") + self.counterexample_text,
                self.proof,
            ]
        return "\n\n".join(filter(None, paragraphs))

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Decision":
        return cls(**{field.name: data[field.name] for field in fields(cls) if field.name in data})
