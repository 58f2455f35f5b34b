"""Expressions and propositions, as one kind of immutable tree.

| `op` | `args` |
|---|---|
| `num`, `var`, `pi`, `euler`, `imaginary` | none |
| `add`, `mul`, `gcd`, `lcm`, `min`, `max`, `tuple`, `and`, `or` | any number; `a - b` is `add(a, neg(b))` |
| `div`, `pow`, `mod`, `binom`, `root` (x, degree), `log` (x, base) | two |
| `neg`, `abs`, `floor`, `ceil`, `factorial`, `conj`, `re`, `im`, `sin`, `cos`, `tan`, `totient`, ... | one |
| `call` | the arguments of `name`, as in `f(x)` or `a_n`, while nothing is known about it |
| `member` | the index of a term of the sequence `name`, which a recurrence defines |
| `cases` | condition, value, condition, value, ... |
| `sum`, `prod` | index, first, last, body |
| `eq`, `ne`, `lt`, `le`, `gt`, `ge`, `divides`, `implies`, `iff` | two |
| `cong` | left, right, modulus |
| `not`, `integer`, `rational`, `real`, `prime`, `square`, `cube` | one |
| `forall`, `exists`, `function` | variable, body |
| `values` | variables, condition, expression: the set of the values that the expression takes |
| `least`, `greatest`, `count`, `total`, `product`, `only` | one `values` |
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

ORDERS = frozenset({"lt", "le", "gt", "ge"})
COMPARISONS = ORDERS | {"eq", "ne"}
PREDICATES = frozenset({"divides", "cong", "integer", "rational", "real", "prime", "square", "cube"})
QUANTIFIERS = frozenset({"forall", "exists"})
CONNECTIVES = frozenset({"and", "or", "not", "implies", "iff"})
PROPOSITIONS = COMPARISONS | PREDICATES | QUANTIFIERS | CONNECTIVES
BINDERS = QUANTIFIERS | {"sum", "prod", "values", "function"}
SELECTIONS = frozenset({"least", "greatest", "count", "total", "product", "only"})
COUNTING = frozenset({"totient", "divisor_count", "divisor_sum", "digit_sum"})
OPPOSITE = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}
MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
_ANY = range(1_000_000)
ARITIES: dict[str, range | tuple[int, ...]] = {
    **dict.fromkeys(["num", "var", "pi", "euler", "imaginary"], (0,)),
    **dict.fromkeys(["neg", "abs", "floor", "ceil", "factorial", "conj", "re", "im", "sin", "cos", "tan"], (1,)),
    **dict.fromkeys(["numerator", "denominator", "member", "not", *COUNTING, *PREDICATES, *SELECTIONS], (1,)),
    **dict.fromkeys(["div", "pow", "mod", "binom", "root", "log", "divides", "implies", "iff"], (2,)),
    **dict.fromkeys(COMPARISONS | QUANTIFIERS, (2,)),
    **dict.fromkeys(["add", "mul", "gcd", "lcm", "min", "max"], _ANY[1:]),
    **dict.fromkeys(["and", "or", "tuple"], _ANY),
    "cong": (3,),
    "values": (3,),
    "sum": (4,),
    "prod": (4,),
    "cases": _ANY[2::2],
}
"""The operations on numbers that the kernel's general rules know, and how many arguments each takes."""


@dataclass(frozen=True, slots=True)
class Term:
    op: str
    args: tuple["Term", ...] = ()
    name: str = ""
    value: int | Fraction = 0
    sort: str = ""
    """A variable's domain: integer, rational, real or complex; natural or empty while that is still open."""
    _hash: int = field(default=0, init=False, repr=False, compare=False)

    def __hash__(self) -> int:
        # Terms are keys everywhere, and hashing one anew would walk the whole tree.
        if not self._hash:
            object.__setattr__(self, "_hash", hash((self.op, self.args, self.name, self.value, self.sort)))
        return self._hash

    def __add__(self, other: "Term | int") -> "Term":
        return make("add", self, other)

    def __sub__(self, other: "Term | int") -> "Term":
        return make("add", self, make("neg", other))

    def __mul__(self, other: "Term | int") -> "Term":
        return make("mul", self, other)

    def __truediv__(self, other: "Term | int") -> "Term":
        return make("div", self, other)

    def __pow__(self, other: "Term | int") -> "Term":
        return make("pow", self, other)

    def __neg__(self) -> "Term":
        return make("neg", self)

    def having(self, args: Iterable["Term"]) -> "Term":
        return Term(self.op, tuple(args), self.name, self.value, self.sort)


def num(value: int | Fraction) -> Term:
    return Term("num", value=value.numerator if value.denominator == 1 else value)


def var(name: str, sort: str = "") -> Term:
    return Term("var", name=name, sort=sort)


def make(op: str, *args: Term | int | Fraction) -> Term:
    return Term(op, tuple(arg if isinstance(arg, Term) else num(arg) for arg in args))


TRUE, FALSE = Term("and"), Term("or")
PI, EULER, IMAGINARY = Term("pi"), Term("euler"), Term("imaginary")


def parts(term: Term, op: str) -> list[Term]:
    """The operands of nested `op` nodes; any other term is its own single operand."""
    return [part for arg in term.args for part in parts(arg, op)] if term.op == op else [term]


def joined(op: str, operands: Iterable[Term]) -> Term:
    flat = [part for operand in operands for part in parts(operand, op)]
    return flat[0] if len(flat) == 1 else Term(op, tuple(flat))


def all_of(claims: Iterable[Term]) -> Term:
    return joined("and", claims)


def any_of(claims: Iterable[Term]) -> Term:
    return joined("or", claims)


def implies(condition: Term, claim: Term) -> Term:
    return claim if condition == TRUE else make("implies", condition, claim)


def quantified(op: str, variables: Iterable[Term], body: Term) -> Term:
    for variable in reversed(list(variables)):
        body = make(op, variable, body)
    return body


def negated(claim: Term) -> Term:
    """The classical negation, pushed inwards."""
    match claim.op, claim.args:
        case "not", (inner,):
            return inner
        case "and" | "or", args:
            return joined("or" if claim.op == "and" else "and", map(negated, args))
        case "implies", (condition, conclusion):
            return all_of([condition, negated(conclusion)])
        case "forall", (variable, body):
            return make("exists", variable, negated(body))
        case "exists", (variable, body):
            return make("forall", variable, negated(body))
    return Term(OPPOSITE[claim.op], claim.args) if claim.op in OPPOSITE else make("not", claim)


def walk(term: Term) -> Iterator[Term]:
    """Every subterm, parents first."""
    stack = [term]
    while stack:
        yield (current := stack.pop())
        stack.extend(reversed(current.args))


def contains(term: Term, ops: Iterable[str]) -> bool:
    wanted = set(ops)
    return any(part.op in wanted for part in walk(term))


def rewritten(term: Term, change: Callable[[Term], Term]) -> Term:
    """`term` with `change` applied to every subterm, children first."""
    return change(term.having(rewritten(arg, change) for arg in term.args) if term.args else term)


def bound_by(term: Term) -> list[Term]:
    return parts(term.args[0], "tuple") if term.op in BINDERS else []


def free(*terms: Term) -> list[Term]:
    """The free variables, in order of appearance."""
    found: dict[str, Term] = {}
    for term in terms:
        for variable in _free(term):
            found.setdefault(variable.name, variable)
    return list(found.values())


@lru_cache(maxsize=20_000)
def _free(term: Term) -> tuple[Term, ...]:
    if term.op == "var":
        return (term,)
    hidden = {variable.name for variable in bound_by(term)}
    inside = (v for at, arg in enumerate(term.args) for v in _free(arg) if v.name not in hidden or _is_limit(term, at))
    return tuple(dict.fromkeys(inside))


def names(*terms: Term) -> set[str]:
    return {variable.name for variable in free(*terms)}


def fresh(sort: str, *beside: Term, like: str = "k") -> Term:
    """A variable whose name occurs nowhere in `beside`."""
    taken = {part.name for term in beside for part in walk(term)}
    candidates = [like, *"kjtuvw", *(f"t_{number}" for number in range(len(taken) + 1))]
    return var(next(name for name in candidates if name not in taken), sort)


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    """`term` with free variables replaced. A bound variable is renamed where it would capture one."""
    if term.op == "var":
        return values.get(term.name, term)
    if not term.args or not values:
        return term
    inner = values
    if bound := bound_by(term):
        used = names(term) - {variable.name for variable in bound}
        inner = {name: value for name, value in values.items() if name in used}
        arriving = names(*inner.values())
        for variable in bound:
            if variable.name in arriving:
                inner[variable.name] = fresh(variable.sort, term, *inner.values())
    return term.having(substitute(arg, values if _is_limit(term, at) else inner) for at, arg in enumerate(term.args))


def replaced(term: Term, old: Term, new: Term) -> Term:
    """`term` with `new` for each `old`, except where a letter of either is bound."""
    letters = names(old, new)

    def visit(part: Term) -> Term:
        if part == old:
            return new
        hides = any(variable.name in letters for variable in bound_by(part))
        return part.having(arg if hides and not _is_limit(part, at) else visit(arg) for at, arg in enumerate(part.args))

    return substitute(term, {old.name: new}) if old.op == "var" else visit(term)


def _is_limit(term: Term, place: int) -> bool:
    return term.op in ("sum", "prod") and place in (1, 2)
