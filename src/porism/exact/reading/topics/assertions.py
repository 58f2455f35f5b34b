"""Gives claims their meaning, in the terms of `claims.topics.exercise`."""

from dataclasses import replace

from porism.exact.claims.evaluate import constant
from porism.exact.claims.language import ambiguous, say
from porism.exact.claims.terms import (
    COMPARISONS,
    FALSE,
    TRUE,
    Term,
    all_of,
    contains,
    free,
    make,
    names,
    num,
    rewritten,
    substitute,
    var,
    walk,
)
from porism.exact.claims.topics.exercise import CALCULUS, DIVISION, function, is_matrix, matrix, named
from porism.exact.reading.topics.formula import LOGIC
from porism.exact.reading.topics.phrases import UNSTATED, is_relation, joiners, members
from porism.exact.reading.topics.quantities import looks_like_matrix, without_constant
from porism.exact.reading.topics.sets import WAVES, Sets, both_signs
from porism.exact.reading.topics.setting import VARIABLES, misfit, refused, unusable

_INDETERMINATES = VARIABLES + "λXαβω"


def _is_formula(term: Term) -> bool:
    return (term.op in (*LOGIC, "contrapositive", "converse")) and not is_relation(term)


class Assertions(Sets):
    def claim(self, term: Term) -> Term:
        match term.op, term.args:
            case "both" | "and", args:
                return all_of(map(self.claim, args))
            case "listed", _ if "or" not in joiners(term):
                return all_of(map(self.claim, members(term)))
            case "mentioned", _:
                return TRUE
            case "ne", args:
                return self.claim(make("denied", make("eq", *args)))
            case "denied", (inner,):
                claim = self.claim(inner)
                if free(claim) and claim.op not in ("converges", "absolutely", "not"):
                    english = "Say whether it is denied for all values or only for some."
                    self.assumptions.append(say(english, "请注明是对所有取值都不成立，还是并非总成立。"))
                return claim.args[0] if claim.op == "not" else make("not", claim)
        ways = (self._of_logic, self._of_sets, self._of_convergence, self._of_matrix, self._of_polynomials)
        if found := next(filter(None, (way(term) for way in ways)), None):
            return found
        if term.op not in COMPARISONS:
            raise misfit()
        return self._comparison(term)

    def asked(self, term: Term) -> Term:
        if term.op == "factored":
            return self._formal(term.having([self.number(term.args[0], {})]), all_letters=True)
        if self.looks_like_set(term):
            return self.as_set(term, {})
        if term.op == "characteristic":
            return self._formal(named(term.op, "+", self.matrix(term.args[0], {}), var("λ", "real")))
        value = self.value(term, {})
        return self._formal(value) if contains(value, DIVISION) else value

    def formula(self, term: Term) -> Term:
        match term.op, term.args:
            case "var", _ if term.name in "TF" and term.name not in self.setting.sorts:
                if self.letters & set("S" if term.name == "T" else "EG"):
                    raise ambiguous(term.name, say("Write ⊤ or ⊥ for a truth value.", "真值请写 ⊤ 或 ⊥。"))
                return TRUE if term.name == "T" else FALSE
            case "var", _ if self.setting.sorts.get(term.name, "unstated") in ("proposition", "unstated"):
                if term.name in "tc" and self.letters & set("pq") and term.name not in self.setting.sorts:
                    raise ambiguous(term.name, say("Write ⊤ or ⊥ for a truth value.", "真值请写 ⊤ 或 ⊥。"))
                return named("atom", term.name)
            case "num", _ if term.value in (0, 1):
                return TRUE if term.value else FALSE
            case "contrapositive" | "converse", (inner,) if inner.op == "arrow":
                sides = [make("not", side) if term.op == "contrapositive" else side for side in inner.args[::-1]]
                return self.formula(make("arrow", *sides))
            case "and", (only,):
                return self.formula(only)
            case op, args if op in LOGIC:
                return make("implies" if op == "arrow" else op, *map(self.formula, args))
        raise misfit()

    def _of_logic(self, term: Term) -> Term | None:
        match term.op, term.args:
            case "tautology" | "satisfiable", (inner,):
                return make(term.op, self.formula(inner))
            case "contingent", (inner,):
                return self.claim(make("both", make("satisfiable", inner), make("denied", make("tautology", inner))))
            case "valid", (inner,) if _is_formula(inner):
                self.assumptions.append(say("Say whether it is meant as a tautology.", "请注明是否指它是重言式。"))
                return make("tautology", self.formula(inner))
            case "equivalent" | "eq" | "implies", args if any(map(_is_formula, args)):
                return make("tautology", make("implies" if term.op == "implies" else "iff", *map(self.formula, args)))
        return None

    def _of_sets(self, term: Term) -> Term | None:
        match term.op, term.args:
            case "eq", (left, right) if left.op == "solutions":
                return self._of_sets(make("solved", left, make("listed", right)))
            case "eq", (left, right) if left.op == "spectrum" and right.op != "finite":
                return None
            case "eq" | "subset", args if term.op == "subset" or any(map(self.looks_like_set, args)):
                return named("same" if term.op == "eq" else term.op, term.name, *(self.as_set(a, {}) for a in args))
            case "element", (member, among):
                if contains(found := self.as_set(among, {}), ["unknown"]):
                    raise unusable()
                if (inside := self.member(member, {})).op == "label" and not contains(found, ["label"]):
                    raise misfit()
                return make("element", inside, found)
            case "solved", (solutions, answer):
                found = self.solutions(solutions)
                x, problem = found.args[0].args
                stated = self.answer(answer, x, problem)
                if contains(stated, ("exists", "cong")) and contains(problem, ["element"]):
                    self.assumptions.append(
                        say("The answer may be meant within the range.", "答案可能只指该范围内的部分。")
                    )
                return named("subset", "equal", stated, found) if term.name == "some" else make("same", found, stated)
            case "count_of", (solutions, count):
                found = self.solutions(solutions, residues=count != num(0))
                if count == num(0):
                    return make("same", found, Term("finite"))
                if not contains(found, (*WAVES, "cong", "abs", "lt", "le", "gt", "ge")) and count.sort != "distinct":
                    english = "Say whether a repeated root counts once: write “distinct”."
                    raise refused(english, "请注明重根是否只算一个：写“不同的”。")
                return make("ge" if term.name == "some" else "eq", make("size", found), count.value)
            case "equivalent", (left, right) if contains(left, WAVES) and not contains(right, WAVES):
                answer = right if right.op == "listed" else make("listed", right)
                return self._of_sets(make("solved", make("solutions", left), answer))
            case "equivalent" | "implies", args:
                if not all(contains(side, ["unknown"]) for side in map(self.claim, args)):
                    raise misfit()
                return make("iff" if term.op == "equivalent" else term.op, *map(self.claim, args))
        return None

    def _of_convergence(self, term: Term) -> Term | None:
        match term.op, term.args:
            case "exists_limit", (inner,) if inner.op == "pow" and constant(inner.args[1]) == -1:
                return self.claim(make("invertible", inner.args[0]))
            case "exists_limit", (inner,) if (value := self.number(inner, {})).op == "derivative":
                return make("differentiable", *value.args)
            case "exists_limit" | "finite_value", (inner,):
                if (value := self.number(inner, {})).op not in ("limit", "integral", "series"):
                    raise misfit()
                return make("exists_limit" if (term.op, value.op) == ("exists_limit", "limit") else "converges", value)
            case "converges", (inner,):
                return make("converges", self.limit_of(inner, {}))
            case "absolutely" | "conditionally", (inner,) if (value := self.number(inner, {})).op == "series":
                absolutely = make("absolutely", value)
                return (
                    absolutely
                    if term.op == "absolutely"
                    else all_of([make("converges", value), make("not", absolutely)])
                )
            case "converges_to", (inner, value):
                return make("eq", self.limit_of(inner, {}), self.number(value, {}))
            case "continuous" | "differentiable", (subject, place):
                return make(term.op, *self.at_place(subject, UNSTATED, place, {}))
        return None

    def _of_matrix(self, term: Term) -> Term | None:
        match term.op, term.args:
            case "invertible", (a,):
                return make("not", make("eq", make("det", self.matrix(a, {})), 0))
            case "commute", args:
                a, b = (self.matrix(arg, {}) for arg in args)
                return make("eq", a * b, b * a)
            case "eigenvalues", (a, listed) if "or" not in joiners(listed):
                named_values = (part.args[1] if _names_value(part) else part for part in members(listed))
                values = [self.number(one, {}) for value in named_values for one in both_signs(value)]
                if term.name == "some":
                    return all_of(self._eigenvalue(self.matrix(a, {}), value) for value in values)
                return make("eigenvalues", self.matrix(a, {}), make("tuple", *values))
            case "eigenvalue", (a, value):
                return self._eigenvalue(self.matrix(a, {}), self.number(_value_of(value), {}))
            case "eigenvector", (a, vector, *value):
                stated = (self.number(_value_of(one), {}) for one in value)
                return make("eigenvector", self.matrix(a, {}), self.matrix(vector, {}), *stated)
            case "diagonalisable", (a,) if term.name in ("", "ℝ", "ℂ"):
                return term.having([self.matrix(a, {})])
            case "independent", vectors:
                rows = [self._entries(self.matrix(vector, {})) for vector in vectors]
                if len(set(map(len, rows))) > 1:
                    raise misfit()
                return make("eq", make("rank", matrix(rows)), len(rows))
            case "eq", (left, right) if left.op == "characteristic":
                return self._characteristic(self.matrix(left.args[0], {}), self.number(right, {}))
        return None

    def _eigenvalue(self, a: Term, value: Term) -> Term:
        return make("eq", make("det", a - value * Term("identity")), 0)

    def _entries(self, vector: Term) -> list[Term]:
        vector = vector.args[0] if vector.op == "transpose" else vector
        if vector.op != "matrix" or min(len(vector.args), len(vector.args[0].args)) > 1:
            raise misfit()
        return [entry for row in vector.args for entry in row.args]

    def _characteristic(self, a: Term, stated: Term) -> Term:
        """Books differ by a sign. The polynomial that is stated shows by its own sign which one is meant."""
        if len(letters := [letter for letter in free(stated) if letter not in free(a)]) != 1:
            raise misfit()
        far = constant(substitute(stated, {v.name: num(10**9 if v in letters else 1) for v in free(stated)}))
        claim = make("eq", named("characteristic", "-" if (far or 0) < 0 else "+", a, letters[0]), stated)
        return make("formal", function(make("tuple", *letters), claim))

    def _of_polynomials(self, term: Term) -> Term | None:
        if term.op == "divides":
            return self._comparison(make("eq", make("remainder", *term.args[::-1]), 0))
        if term.op not in ("irreducible", "factorisation", "expands"):
            return None
        claim = term.having(self.number(arg, {}) for arg in term.args)
        if term.op != "irreducible":
            product = claim.args[1].args[0] if claim.args[1].op == "neg" else claim.args[1]
            foreign = {"": (), "loose": (), "ℂ": (), "ℝ": ("imaginary",)}.get(term.name, ("imaginary", "root", "div"))
            if product.op not in ("mul", "pow") or term.name.isdigit() or contains(product, foreign):
                raise refused("It is not a product of such polynomials.", "它不是这类多项式的乘积。")
        return self._formal(replace(claim, name="") if term.op == "expands" else claim, all_letters=True)

    def _formal(self, term: Term, *, all_letters: bool = False) -> Term:
        """Binds the indeterminates, and names the one in which each division is done."""
        letters = [letter for letter in free(term) if all_letters or letter.name in _INDETERMINATES]
        if not letters or any(letter.name in self.setting.sorts for letter in letters):
            raise misfit()

        def with_letter(part: Term) -> Term:
            if part.op not in DIVISION:
                return part
            if not (among := [letter for letter in letters if letter in free(part.args[1])]):
                raise misfit()
            if len(among) > 1:
                self.assumptions.append(say("Say in which letter it is divided.", "请注明按哪个字母做除法。"))
            return part.having([*part.args, among[0]])

        # A proof for all real values of a letter would not need the narrower reading.
        plain = substitute(rewritten(term, with_letter), {v.name: var(v.name, "real") for v in letters})
        return make("formal", function(make("tuple", *(var(v.name, "real") for v in letters)), plain))

    def _comparison(self, term: Term) -> Term:
        left, right = term.args
        if any(side.op in ("primitives", "antiderivatives") for side in term.args) and term.op == "eq":
            return self._antiderivative(left, right)
        matrices = any(map(looks_like_matrix, term.args))
        claim = term.having(self.value(side, {}, beside_matrix=matrices) for side in term.args)
        if contains(claim, ["primitives"]) or (any(map(is_matrix, claim.args)) and term.op != "eq"):
            raise misfit()
        if contains(claim, DIVISION):
            if contains(claim, CALCULUS) or term.op != "eq":
                raise misfit()
            return self._formal(claim)
        return claim

    def _antiderivative(self, integral: Term, answer: Term) -> Term:
        family = self.number(integral, {})
        one = answer.args[0] if answer.op == "one_of_them" else without_constant(answer)
        if one is None:
            raise refused("An indefinite integral needs “+ C”.", "不定积分需要写“+ C”。")
        mapping = self.mapping(function(family.args[0].args[0], one), {})
        if family.op != "primitives" or contains(mapping, ["primitives"]) or names(mapping) - names(family) - {"C"}:
            raise misfit()
        return make("eq", family, make("family", mapping, family.args[1]))


def _names_value(term: Term) -> bool:
    return term.op == "eq" and term.args[0].op == "var" and term.args[0].name[0] == "λ"


def _value_of(term: Term) -> Term:
    """The 2 of "λ = 2"."""
    return term.args[1] if _names_value(term) else term


def has_symbolic_degree(term: Term) -> bool:
    return any(part.op == "pow" and free(part.args[1]) for part in walk(term))
