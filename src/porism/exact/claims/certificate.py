"""Certificates, and how they are written as JSON. Reading one trusts nothing: any fault raises `Invalid`.

A term is written as text: `(ge (pow x:real 2) -1/2)`.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, get_args
from urllib.parse import quote, unquote

from porism.exact.claims.problem import Problem
from porism.exact.claims.terms import Term, make, num, var

VERSION = 1
SOLVER = "solver"
"""The rule of a step that only z3 or SymPy vouches for. The kernel has no such rule, and no certificate holds one."""
MOST_CHARACTERS = 2_000_000
_DEEPEST = 200
_LONGEST_NUMBER = 30_000
_NUMBER = re.compile(r"-?(0x[0-9a-f]+|0|[1-9][0-9]{0,999})(/(0x[1-9a-f][0-9a-f]*|[1-9][0-9]{0,999}))?")

Outcome = Literal["proved", "refuted", "contradictory"]


class Invalid(Exception):
    """The certificate does not show what it should. The message says where it fails."""


@dataclass(frozen=True)
class Step:
    """One use of a kernel rule: its name, its data, and a proof of each goal that it leaves."""

    rule: str
    terms: tuple[Term, ...] = ()
    steps: tuple["Step", ...] = ()

    def walk(self) -> Iterator["Step"]:
        yield self
        for step in self.steps:
            yield from step.walk()


@dataclass(frozen=True)
class Settlement:
    """The outcome of one problem, with a proof of each goal that `kernel.outcomes.goals` asks for."""

    outcome: Outcome
    steps: tuple[Step, ...]
    point: Mapping[str, Term] = field(default_factory=dict)
    """A counterexample; or, beside an `answer`, values that meet the hypotheses."""
    answer: Term | None = None
    """What was found, where the text asks a question and gives no answer."""


@dataclass(frozen=True)
class Certificate:
    statement: str
    verdict: str
    settlements: Mapping[str, Settlement]
    """One for each reading and choice of domains that the verdict rests on, by the `claim_text` of its problem."""
    in_parts: bool = False
    """Whether `statement` is the JSON of `check_claim`'s arguments."""

    def to_json(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "statement": self.statement,
            **({"in_parts": True} if self.in_parts else {}),
            "verdict": self.verdict,
            "claims": [{"claim": claim, **_settlement_json(found)} for claim, found in self.settlements.items()],
        }

    @classmethod
    def from_json(cls, data: object) -> "Certificate":
        try:
            if len(json.dumps(data)) > MOST_CHARACTERS:
                raise Invalid(f"It is longer than {MOST_CHARACTERS:,} characters, the limit.")
        except (TypeError, ValueError, RecursionError) as error:
            raise Invalid("It is not JSON, or is nested too deeply.") from error
        row = _fields(data, {"version": int, "statement": str, "verdict": str, "claims": list}, {"in_parts": bool})
        if row["version"] != VERSION:
            raise Invalid(f"It is not of version {VERSION}, the one that this Porism reads.")
        if row["verdict"] not in ("proved", "refuted"):
            raise Invalid('Its verdict is neither "proved" nor "refuted".')
        settlements = dict(map(_read_settlement, row["claims"]))
        if len(settlements) != len(row["claims"]):
            raise Invalid("It settles one claim twice.")
        return cls(row["statement"], row["verdict"], settlements, row.get("in_parts", False))


def claim_text(problem: Problem) -> str:
    """The problem as one term, which ties a settlement to what it settles."""
    sequences = [make("sequence", var(name), s.first, *s.initial, s.index, s.rule) for name, s in problem.sequences]
    return term_text(make(problem.task, *sequences, make("given", *problem.hypotheses), problem.goal, *problem.answers))


def term_text(term: Term) -> str:
    if term.op == "num":
        # Python refuses to write very long integers in decimal.
        top, bottom = (hex(n) if n.bit_length() > 3000 else str(n) for n in term.value.as_integer_ratio())
        return top if bottom == "1" else f"{top}/{bottom}"
    op, name, sort = (re.sub(r"[\s():%]", lambda m: quote(m[0]), text) for text in (term.op, term.name, term.sort))
    if term.op == "var":
        return f"{name}:{sort}"
    head = f"{op}:{name}:{sort}:{term.value or ''}".rstrip(":")
    return f"({' '.join([head, *map(term_text, term.args)])})"


def read_term(text: object) -> Term:
    """The inverse of `term_text`."""
    if not isinstance(text, str):
        raise Invalid("A term is not text.")
    heads: list[str] = []
    levels: list[list[Term]] = [[]]
    for token in re.findall(r"\([^\s()]*|\)|[^\s()]+", text):
        if token[0] == "(":
            heads.append(token[1:])
            levels.append([])
        elif token == ")" and heads:
            op, name, sort, value = [*map(unquote, heads.pop().split(":")), "", "", ""][:4]
            args = tuple(levels.pop())
            levels[-1].append(Term(op, args, name, _read_number(value or "0").value, sort))
        else:
            levels[-1].append(var(*map(unquote, token.split(":", 1))) if ":" in token else _read_number(token))
        if len(heads) > _DEEPEST:
            raise Invalid("A term is nested too deeply.")
    if heads or len(levels[0]) != 1 or term_text(levels[0][0]) != text:
        raise Invalid(f"“{text[:60]}” is not a term.")
    return levels[0][0]


def _read_number(token: str) -> Term:
    if len(token) > 2 * _LONGEST_NUMBER or not _NUMBER.fullmatch(token):
        raise Invalid(f"“{token[:60]}” is not a number.")
    top, _, bottom = token.partition("/")
    return num(Fraction(int(top, 0), int(bottom or "1", 0)))


def _fields(data: object, needed: Mapping[str, type], optional: Mapping[str, type]) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise Invalid(f"An object with {', '.join(needed)} was expected.")
    for name in (*needed, *data):
        if name not in data or type(data[name]) is not {**needed, **optional}.get(name):
            raise Invalid(f"The field “{str(name)[:60]}” is missing, unknown or of the wrong type.")
    return data


def _settlement_json(found: Settlement) -> dict[str, Any]:
    return {
        "outcome": found.outcome,
        **({"point": {name: term_text(value) for name, value in found.point.items()}} if found.point else {}),
        **({"answer": term_text(found.answer)} if found.answer else {}),
        "steps": [_step_json(step) for step in found.steps],
    }


def _read_settlement(data: object) -> tuple[str, Settlement]:
    row = _fields(data, {"claim": str, "outcome": str, "steps": list}, {"point": dict, "answer": str})
    if row["outcome"] not in get_args(Outcome):
        raise Invalid(f"“{row['outcome'][:60]}” is not an outcome.")
    return row["claim"], Settlement(
        row["outcome"],
        tuple(_read_step(step, 0) for step in row["steps"]),
        {name: read_term(value) for name, value in row.get("point", {}).items()},
        read_term(row["answer"]) if "answer" in row else None,
    )


def _step_json(step: Step) -> dict[str, Any]:
    row = {"rule": step.rule, "terms": list(map(term_text, step.terms)), "steps": list(map(_step_json, step.steps))}
    return {name: value for name, value in row.items() if value}


def _read_step(data: object, depth: int) -> Step:
    row = _fields(data, {"rule": str}, {"terms": list, "steps": list})
    if depth > _DEEPEST:
        raise Invalid("The proof is nested too deeply.")
    steps = tuple(_read_step(step, depth + 1) for step in row.get("steps", ()))
    return Step(row["rule"], tuple(map(read_term, row.get("terms", ()))), steps)
