"""Grammar rules, and a parser that returns every reading: a statement is settled only if all its readings agree.

In a pattern, `(a | b)` is a choice, `[a]` is optional, `{value}` is a phrase of that category, and `<` and `>` stand
for round brackets in the text. Phrases are passed to the rule's action in order, or by label as in `{2:value}`; one
that was left out is None. An action returns the meaning, a list of meanings, or None if the phrases do not fit.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from porism.exact.claims.language import Unreadable, say, too_many_readings, unread
from porism.exact.claims.terms import Term, num, walk
from porism.exact.reading.formula import read_tokens
from porism.exact.reading.grammar.items import Item

Action = Callable[..., Any]
A = TypeVar("A", bound=Action)
Captures = tuple[tuple[str, Any], ...]
_MAX_READINGS = 3000
_FORMULA, _NOTHING = "$", ""
"""Among the words that can start a phrase: any stretch of mathematics, and that the phrase may be empty."""


@dataclass(frozen=True, eq=False)
class _Node:
    kind: str
    text: str = ""
    label: str = ""
    children: tuple["_Node", ...] = ()


class Grammar:
    """A set of rules, and the words that they use."""

    def __init__(self) -> None:
        self.rules: dict[str, list[tuple[_Node, Action]]] = defaultdict(list)
        self.terminals: dict[str, Callable[[Parser, Item], Any]] = {}
        self.vocabulary: set[str] = set()
        self._openings: dict[_Node, set[str]] = {}
        self._starting: dict[tuple[str, str, bool], list[tuple[_Node, Action]]] = {}

    def define(self, category: str, action: Action, *patterns: str) -> None:
        self._openings, self._starting = {}, {}
        for pattern in patterns:
            pieces = re.findall(r"\{[\w:]+\}|[a-z]+|\S", pattern)[::-1]
            self.rules[category].append((_choice(pieces, self.vocabulary), action))

    def rule(self, category: str, *patterns: str) -> Callable[[A], A]:
        def register(action: A) -> A:
            self.define(category, action, *patterns)
            return action

        return register

    def terminal(self, category: str, read: Callable[["Parser", Item], Any]) -> None:
        """Let `read` give the meaning, or None, of one stretch of mathematics."""
        self.terminals[category] = read
        self._openings, self._starting = {}, {}

    def starting(self, category: str, word: str, formula: bool) -> list[tuple[_Node, Action]]:
        """The rules that can start with this word or formula. Trying only these makes parsing several times faster."""
        if (key := (category, word, formula)) not in self._starting:
            here = {word, _NOTHING, _FORMULA * formula}
            self._starting[key] = [rule for rule in self.rules[category] if here & self._opening(rule[0])]
        return self._starting[key]

    def _opening(self, node: _Node) -> set[str]:
        """What can come first in it. No category starts with itself, or parsing would never end either."""
        if node.kind == "word":
            return {node.text}
        if node not in self._openings:
            if node.kind == "sequence":
                found = {_NOTHING}
                for child in node.children:
                    found = found - {_NOTHING} | self._opening(child) if _NOTHING in found else found
            else:
                ways = [pattern for pattern, _ in self.rules[node.text]] if node.kind == "phrase" else node.children
                found = {word for way in ways for word in self._opening(way)}
                found |= {_NOTHING} if node.kind == "optional" else {_FORMULA} if node.text in self.terminals else set()
            self._openings[node] = found
        return self._openings[node]


STATEMENTS = Grammar()
define, rule, terminal, VOCABULARY = STATEMENTS.define, STATEMENTS.rule, STATEMENTS.terminal, STATEMENTS.vocabulary


def same(meaning: Any) -> Any:
    return meaning


def always(meaning: Any) -> Action:
    return lambda *_: meaning


def _choice(pieces: list[str], vocabulary: set[str]) -> _Node:
    branches: list[list[_Node]] = [[]]
    while pieces and (piece := pieces.pop()) not in ")]":
        if piece == "|":
            branches.append([])
        elif piece in "([":
            inner = _choice(pieces, vocabulary)
            branches[-1].append(inner if piece == "(" else _Node("optional", children=(inner,)))
        elif piece.startswith("{"):
            label, _, category = piece[1:-1].rpartition(":")
            branches[-1].append(_Node("phrase", category, label))
        else:
            vocabulary.add(piece)
            branches[-1].append(_Node("word", {"<": "(", ">": ")"}.get(piece, piece)))
    ways = tuple(branch[0] if len(branch) == 1 else _Node("sequence", children=tuple(branch)) for branch in branches)
    return ways[0] if len(ways) == 1 else _Node("choice", children=ways)


@cache
def _blanks(node: _Node) -> Captures:
    if node.kind == "phrase":
        return ((node.label, None),)
    children = node.children[:1] if node.kind == "choice" else node.children
    return tuple(blank for child in children for blank in _blanks(child))


class Parser:
    grammar = STATEMENTS

    def __init__(self, items: list[Item], functions: frozenset[str]) -> None:
        self.items = items
        self.functions = functions
        # Outside LaTeX, "a" may be the article.
        self._words = [item.word or ("a" if str(item) in "aA" and not item.tokens[0].tex else "") for item in items]
        self._known: dict[tuple[str, int], list[tuple[int, Any]]] = {}
        self._formulas: dict[Item, Term | Unreadable] = {}
        self._furthest = 0

    def readings(self, category: str) -> list[Any]:
        """Every meaning of the whole text as one `category`. Raises `Unreadable` if there is none."""
        if found := [meaning for end, meaning in self._phrases(category, 0) if end == len(self.items)]:
            return found
        at = min(self._furthest, len(self.items) - 1)
        if self.items and isinstance(error := self._formulas.get(self.items[at]), Unreadable):
            raise error
        if self._furthest >= len(self.items):
            raise Unreadable(say("The text is not a complete statement.", "这不是一个完整的命题。"))
        raise unread(say(" ", "").join(map(str, self.items[max(at - 1, 0) : at + 5])))

    def read(self, item: Item) -> Term:
        term = read_tokens(list(item.tokens), self.functions)
        # Here, since a phrase such as "the slope of" may drop the part that has no value.
        if any(part.op == "div" and part.args[1] == num(0) for part in walk(term)):
            raise Unreadable(say(f"“{item}” has the denominator 0.", f"“{item}”中有分母为 0。"))
        return term

    def formula(self, item: Item) -> Term | None:
        if item not in self._formulas:
            try:
                self._formulas[item] = self.read(item)
            except Unreadable as error:
                self._formulas[item] = error
        return found if isinstance(found := self._formulas[item], Term) else None

    def _phrases(self, category: str, at: int) -> list[tuple[int, Any]]:
        if (category, at) not in self._known:
            self._known[category, at] = found = list(dict.fromkeys(self._meanings(category, at)))
            self._furthest = max([self._furthest, *(end for end, _ in found)])
            if len(found) > _MAX_READINGS:
                raise too_many_readings()
        return self._known[category, at]

    def _meanings(self, category: str, at: int) -> Iterator[tuple[int, Any]]:
        word, formula = (self._words[at], bool(self.items[at].tokens)) if at < len(self.items) else ("", False)
        if formula and category in self.grammar.terminals:
            meaning = self.grammar.terminals[category](self, self.items[at])
            yield from [(at + 1, meaning)] * (meaning is not None)
        for pattern, action in self.grammar.starting(category, word, formula):
            for end, captures in self._match(pattern, at):
                result = action(*(meaning for _, meaning in sorted(captures, key=lambda capture: capture[0])))
                yield from ((end, m) for m in (result if isinstance(result, list) else [result]) if m is not None)

    def _match(self, node: _Node, at: int) -> list[tuple[int, Captures]]:
        match node.kind:
            case "word":
                if at >= len(self._words) or self._words[at] != node.text:
                    return []
                self._furthest = max(self._furthest, at + 1)
                return [(at + 1, ())]
            case "phrase":
                return [(end, ((node.label, meaning),)) for end, meaning in self._phrases(node.text, at)]
            case "optional":
                return [(at, _blanks(node)), *self._match(node.children[0], at)]
            case "choice":
                return [found for branch in node.children for found in self._match(branch, at)]
        states: list[tuple[int, Captures]] = [(at, ())]
        for child in node.children:
            states = [(end, before + new) for start, before in states for end, new in self._match(child, start)]
            if not states:
                break
        return states
