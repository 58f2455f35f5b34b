"""Truth tables: for formulas of propositional logic, and for what is claimed of all sets."""

from collections.abc import Mapping
from itertools import product

from porism.exact.claims.language import say
from porism.exact.claims.surds import Inexact
from porism.exact.claims.terms import FALSE, TRUE, Term, all_of, contains, implies, make, num, parts, walk
from porism.exact.kernel.topics.work import Undecided, Work

MAX_LETTERS = 12


def letters(formula: Term) -> list[Term]:
    return sorted({part for part in walk(formula) if part.op == "atom"}, key=lambda atom: (atom.sort, atom.name))


def value(formula: Term, row: Mapping[Term, bool]) -> bool:
    values = [value(arg, row) for arg in formula.args]
    match formula.op:
        case "atom":
            return row[formula]
        case "and" | "or":
            return all(values) if formula.op == "and" else any(values)
        case "not":
            return not values[0]
        case "implies":
            return values[1] or not values[0]
        case "iff" | "xor":
            return (values[0] == values[1]) == (formula.op == "iff")
    raise Inexact


def rows(formula: Term) -> list[dict[Term, bool]]:
    atoms = letters(formula)
    if len(atoms) > MAX_LETTERS:
        raise Undecided(say(f"A table may have {MAX_LETTERS} letters.", f"真值表至多含 {MAX_LETTERS} 个字母。"))
    return [dict(zip(atoms, row, strict=True)) for row in product((True, False), repeat=len(atoms))]


def ever(work: Work, formula: Term, *, wanted: bool, kind: str = "truth") -> bool:
    """Whether some row gives the formula the value `wanted`."""
    row = next((row for row in rows(formula) if value(formula, row) == wanted), None)
    if row is None:
        work.note(f"{kind} table", formula, num(not wanted))
    else:
        work.note(f"{kind} row", formula, num(wanted), *map(num, row.values()))
    return row is not None


def holds(work: Work, claim: Term) -> bool:
    if claim.op == "tautology":
        return not ever(work, claim.args[0], wanted=False)
    return ever(work, claim.args[0], wanted=True)


def for_all_sets(work: Work, claim: Term, given: Term = TRUE) -> bool:
    """Whether the claim holds of all sets that meet `given`.

    Equations and inclusions each say something of every single element. So if the claim fails, it also fails where
    there is only the one element that shows it: that is, in one row of the table.
    """
    match claim.op, claim.args:
        case "and", args:
            return all(for_all_sets(work, arg, given) for arg in args)
        case "implies", (condition, conclusion):
            return for_all_sets(work, conclusion, all_of([given, condition]))
        case "iff", (left, right):
            return for_all_sets(work, all_of([make("implies", left, right), make("implies", right, left)]), given)
    if contains(given, ["cartesian"]) or (given != TRUE and contains(claim, ["cartesian"])):
        raise Inexact
    if contains(claim, ["cartesian"]) and contains(claim, ["universe"]):
        raise Inexact
    formula = implies(all_of(map(_of_element, parts(given, "and"))), _of_element(claim))
    if len({bool(atom.sort) for atom in letters(formula)}) > 1:
        raise Inexact
    work.note("elementwise", implies(given, claim), formula)
    truth = not ever(work, formula, wanted=False, kind="membership")
    # The table takes ⊂ as ⊆. Read as ⊊, it would claim more, or assume more.
    if any(part.op == "subset" and part.name == "either" for part in walk(claim if truth else given)):
        raise Undecided(say("The result may depend on what ⊂ means. Write ⊆.", "结论可能取决于 ⊂ 的含义，请写 ⊆。"))
    return truth


def _of_element(relation: Term) -> Term:
    if relation.op not in ("same", "subset") or relation.name == "proper":
        raise Inexact
    return make("iff" if relation.op == "same" else "implies", *(_inside(side, "") for side in relation.args))


def _inside(term: Term, place: str) -> Term:
    """That an element lies in the set. `place` tells the two entries of a pair apart."""
    if term.op == "unknown":
        return Term("atom", name=term.name, sort=place)
    if term.op == "cartesian" and len(term.args) == 2 and not place:
        return make("and", _inside(term.args[0], "first"), _inside(term.args[1], "second"))
    if term.op == "universe" or term == Term("finite"):
        return TRUE if term.op == "universe" else FALSE
    return combined(term.op, [_inside(arg, place) for arg in term.args])


def combined(op: str, members: list[Term]) -> Term:
    """Membership in the result of an operation, from membership in its operands."""
    match op, members:
        case "union" | "intersection", _:
            return make("or" if op == "union" else "and", *members)
        case "difference", [first, second]:
            return make("and", first, make("not", second))
        case "complement", [inner, *universe]:
            return all_of([*universe, make("not", inner)])
        case "symmetric", [first, second]:
            return make("or", combined("difference", [first, second]), combined("difference", [second, first]))
    raise Inexact
