"""`<name>.evidence.json`, beside each proposition: why it is trusted, or that it no longer is."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from porism.base.errors import BadInput
from porism.base.files import write_atomic
from porism.base.text import MEGABYTE, read_text
from porism.prover.verdicts import Settles

SUFFIX = ".evidence.json"
VERSION = 1

Kind = Literal["user", "refereed", "exact"]
WEAKEST_FIRST: tuple[Kind, ...] = ("user", "refereed", "exact")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Cited(Record):
    name: str
    id: str
    """The `identity` of the text that the referees relied on."""


class Review(Record):
    role: str
    model: str
    verdict: str
    """The last line's word, or why there is none: `unparsed`, `cut`, `refused`, `max_turns` or `overflow`."""
    text: str


class PanelUsed(Record):
    verifiers: tuple[str, ...]
    max_rounds: int
    theorem_checks: int
    prompts: str
    """A digest of the prompt templates."""


class Revocation(Record):
    by: Literal["user", "referees"] = "user"
    reason: str = ""
    time: str = Field(default_factory=now)


class Evidence(Record):
    version: int = VERSION
    kind: Kind
    id: str
    """The `identity` of the text that this evidence is for."""
    cites: tuple[Cited, ...] = ()
    problem: str = ""
    """The digest of the problem that was open when this evidence was made."""
    stands_alone: bool = True
    """False if the text may use that problem's definitions."""
    settles: dict[str, Settles] = {}
    """What the theorem check found, by problem digest."""
    revoked: Revocation | None = None
    created: str = Field(default_factory=now)
    source: str = ""
    """The worker that proved it, the exact method, or the paper it was taken from."""
    panel: PanelUsed | None = None
    rounds: int = 0
    reviews: tuple[Review, ...] = ()
    earlier: tuple["Evidence", ...] = ()
    """Evidence that this replaced, oldest first."""

    def replacing(self, old: "Evidence | None") -> "Evidence":
        if old is None:
            return self
        return self.model_copy(update={"earlier": (*old.earlier, old.model_copy(update={"earlier": ()}))})


def evidence_path(folder: Path, name: str) -> Path:
    return folder / f"{name}{SUFFIX}"


def read_evidence(path: Path, *, brief: bool = False) -> Evidence:
    """With `brief`, without the reviews and the earlier evidence, which trust does not depend on."""
    try:
        data = json.loads(read_text(path, limit=64 * MEGABYTE))
        if isinstance(data, dict) and data.get("version") != VERSION:
            raise BadInput(f"{path.name} is from another version of Porism. Upgrade Porism to read it.")
        return Evidence.model_validate(data | {"reviews": (), "earlier": ()} if brief else data)
    except (ValueError, TypeError, RecursionError) as error:
        raise BadInput(f"{path.name} is damaged. Restore it, or run `porism referee`.") from error


def write_evidence(path: Path, evidence: Evidence) -> None:
    write_atomic(path, evidence.model_dump_json(indent=1) + "\n")
