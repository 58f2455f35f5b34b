"""LaTeX's counters, so that sections, theorems and equations keep the numbers they have in print."""

import re
from collections import Counter
from dataclasses import dataclass

_USUAL = "theorem lemma proposition corollary definition conjecture claim remark example exercise problem question"
_SHORT = {"thm": "theorem", "lem": "lemma", "prop": "proposition", "cor": "corollary", "defn": "definition"}
_NAME = r"\s*+\{([^{}]++)\}"
_OPTION = r"(?:\s*+\[([^\[\]]*+)\])?"
_NEW_THEOREM = re.compile(
    rf"\\(?:sp)?newtheorem(\*?){_NAME}{_OPTION}\s*+\{{((?:[^{{}}]|\{{[^{{}}]*+\}})*+)\}}{_OPTION}"
)
_DECLARE_THEOREM = re.compile(rf"\\declaretheorem{_OPTION}{_NAME}{_OPTION}")
_WITHIN = re.compile(rf"\\(?:numberwithin|counterwithin){_NAME}{_NAME}")
_ALIAS = re.compile(rf"\\newaliascnt{_NAME}{_NAME}")
_LETTERED = re.compile(r"\\renewcommand\*?\s*+\{?\\the([A-Za-z]+)\}?\s*+\{\\Alph\{")
_MAX_LEVELS = 6


@dataclass(frozen=True)
class Statement:
    """A theorem-like environment: its printed name, and its counter unless it is unnumbered."""

    name: str
    counter: str | None


class Numbers:
    """The counters of one document."""

    def __init__(self, source: str) -> None:
        self.top = "chapter" if re.search(r"\\chapter\b", source) else "section"
        self.values: Counter[str] = Counter()
        self.lettered = set(_LETTERED.findall(source))
        self.within = {"subsection": "section", "subsubsection": "subsection"}
        if self.top == "chapter":
            self.within |= {"section": "chapter", "equation": "chapter"}
        self.statements = {name: Statement(name.title(), name) for name in _USUAL.split()}
        self.statements |= {short: self.statements[name] for short, name in _SHORT.items()}
        self.declared: set[str] = set()
        aliases = dict(_ALIAS.findall(source))
        for star, name, shared, printed, parent in _NEW_THEOREM.findall(source):
            self._declare(name, printed, not star, aliases.get(shared, shared), parent)
        for before, name, after in _DECLARE_THEOREM.findall(source):
            options = dict(re.findall(r"\b(\w+)\s*=\s*\{?([^,{}]+)", f"{before},{after}"))
            shared = options.get("sibling") or options.get("numberlike") or options.get("sharenumber", "")
            parent = options.get("numberwithin") or options.get("within") or options.get("parent", "")
            printed = options.get("name") or options.get("title") or name.title()
            self._declare(name, printed, options.get("numbered") != "no", shared, parent)
        self.within |= dict(_WITHIN.findall(source))
        # When each counter last changed: one that is older than its parent has been reset.
        self._changed: Counter[str] = Counter()
        self._clock = 0

    def _declare(self, name: str, printed: str, numbered: bool, shared: str, parent: str) -> None:
        counter = (self.statements[shared].counter if shared in self.declared else shared) or name
        self.statements[name] = Statement(printed.strip(), counter if numbered else None)
        self.declared.add(name)
        if parent:
            self.within[name] = parent.strip()

    def _chain(self, counter: str) -> list[str]:
        chain = [counter]
        while chain[-1] in self.within and len(chain) < _MAX_LEVELS:
            chain.append(self.within[chain[-1]])
        return chain

    def value(self, counter: str) -> int:
        reset = any(self._changed[parent] > self._changed[counter] for parent in self._chain(counter))
        return 0 if reset else self.values[counter]

    def set(self, counter: str, value: int) -> None:
        """Like `\\setcounter`, which resets nothing."""
        if self.value(counter) != self.values[counter] or not self._changed[counter]:
            self._changed[counter] = max(self._changed[name] for name in self._chain(counter))
        self.values[counter] = value

    def step(self, counter: str) -> str:
        """Advance a counter, and return the number as it is printed."""
        self.values[counter] = self.value(counter) + 1
        self._clock += 1
        self._changed[counter] = self._clock
        return ".".join(self._printed(name) for name in reversed(self._chain(counter)))

    def _printed(self, counter: str) -> str:
        value = self.value(counter)
        return chr(ord("A") + value - 1) if counter in self.lettered and 0 < value < 27 else str(value)

    def start_appendix(self) -> None:
        self.set(self.top, 0)
        self.lettered.add(self.top)
