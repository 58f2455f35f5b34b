"""Settles one problem whose domains are all fixed."""

from dataclasses import dataclass, field, replace

from porism.exact.claims.evaluate import Point, as_term
from porism.exact.claims.language import say
from porism.exact.claims.latex import maths, plain
from porism.exact.claims.problem import Problem
from porism.exact.claims.terms import (
    FALSE,
    QUANTIFIERS,
    SELECTIONS,
    TRUE,
    Term,
    all_of,
    any_of,
    contains,
    free,
    make,
    negated,
    parts,
    substitute,
    walk,
)
from porism.exact.claims.wording import assignment, sentence, words
from porism.exact.decision import Contradictory, Decision, Unsettled, Verdict
from porism.exact.search.closed import Calculator
from porism.exact.search.conditions import Guard
from porism.exact.search.goal import Goal, Proof, Unsupported, combined
from porism.exact.search.identities import worked
from porism.exact.search.induction import by_induction
from porism.exact.search.prover import prove
from porism.exact.search.recurrences import never_undefined
from porism.exact.search.search import example, examples, satisfies
from porism.exact.search.selections import all_values, equal, in_order, selected, some_value
from porism.exact.search.solver import solve


def _undecided() -> Unsettled:
    return Unsettled(
        say("It was read, but none of the exact methods settles it.", "命题已读懂，但现有的精确方法都无法判定。")
    )


def settle(problem: Problem, deadline: float) -> Decision:
    """A proof or a disproof. Raises `Unsettled` otherwise."""
    blank = Goal((), TRUE, deadline, dict(problem.sequences))
    try:
        decision = _Case(problem, blank).settled()
        # A computation meets every term that it needs. Any other proof takes them all to exist.
        for name, sequence in problem.sequences if decision.method not in ("computation", "counterexample") else ():
            if not never_undefined(sequence, replace(blank, patience=0.3)):
                raise Unsettled(
                    say(f"Some term of the sequence {name} may be undefined.", f"数列 {name} 的某一项可能没有定义。")
                )
    except Unsupported as error:
        raise _undecided() from error
    return decision


@dataclass
class _Case:
    problem: Problem
    blank: Goal
    findings: list[Proof | str] = field(default_factory=list)
    """The values found so far for "the least n such that …" and the like, each with its proof."""

    def settled(self) -> Decision:
        if self.problem.task == "solve":
            return self._solved()
        hypotheses = tuple(self._evaluated(h, ()) for h in self.problem.hypotheses)
        goal = self._evaluated(self.problem.goal, hypotheses)
        return self._asked(hypotheses, goal) if self.problem.task == "ask" else self._decided(hypotheses, goal)

    def _guarded(self, hypotheses: tuple[Term, ...], claim: Term) -> Goal:
        guard = Guard(self.blank.sequences)
        given = guard.hypotheses(hypotheses)
        goal = self.blank.about(given, guard.rewritten(claim, given, assumed=False))
        for condition in dict.fromkeys(guard.owed):
            owed = replace(self.blank, patience=0.5).about(condition.context, condition.claim)
            if example(owed.failure, owed, 2000) is not None or not prove(owed):
                raise Unsettled(condition.reason)
        return goal

    def _evaluated(self, term: Term, hypotheses: tuple[Term, ...]) -> Term:
        """`term` with each least, greatest, count or total replaced by its value."""
        if not contains(term, SELECTIONS):
            return term
        if term.op not in SELECTIONS:
            return term.having(self._evaluated(arg, hypotheses) for arg in term.args)
        known = {
            h.args[0].name: h.args[1]
            for h in hypotheses
            if h.op == "eq" and h.args[0].op == "var" and not free(h.args[1])
        }
        values = self._evaluated(substitute(term.args[0], known), hypotheses)
        if free(values):
            raise _undecided()
        _, condition, value = values.args
        goal = self._guarded(tuple(parts(condition, "and")), equal(value, value))
        if not (result := selected(term.op, value, goal, self._hint(term))):
            raise _undecided()
        self.findings += [
            result[1],
            sentence(say(f"so {words(term)} is {maths(result[0])}", f"故 {words(term)}为 {maths(result[0])}")),
        ]
        return result[0]

    def _hint(self, selection: Term) -> Term | None:
        goal = self.problem.goal
        if goal == selection:
            return next(iter(self.problem.answers), None)
        return goal.args[1] if goal.op == "eq" and goal.args[0] == selection else None

    def _decided(self, hypotheses: tuple[Term, ...], claim: Term) -> Decision:
        # The evaluator refuses whatever is undefined, so a simple counterexample needs no guard.
        raw = self.blank.about(hypotheses, claim)
        if (point := example(raw.failure, raw, 8000)) is not None:
            return self._refuted(raw, point)
        try:
            goal = self._guarded(hypotheses, claim)
        except Unsettled:
            if (point := example(raw.failure, raw, 100_000, 1)) is None:
                raise
            return self._refuted(raw, point)
        candidate = solve(goal.failure, goal, 0.25).point
        if candidate is not None and satisfies(candidate, raw.failure, raw):
            return self._refuted(raw, candidate)
        if nested := self._nested_counterexample(goal, candidate):
            return nested
        closed = self.problem.induction is None and not hypotheses
        if self.findings and closed and claim.op == "eq" and claim.args[0] == claim.args[1]:
            return self._proved(Proof("", ""))
        if proof := self._proof(goal):
            self._require_consistency(goal)
            return self._proved(proof)
        if (point := example(raw.failure, raw, 1_000_000, 2)) is not None:
            return self._refuted(raw, point)
        if self.problem.induction is not None:
            raise Unsettled(say("No proof by induction was found.", "未能找到数学归纳法的证明。"))
        raise _undecided()

    def _proof(self, goal: Goal) -> Proof | None:
        letter = self.problem.induction
        if letter is None:
            return prove(goal)
        return by_induction(goal, prove, [v for v in goal.variables if v.sort == "integer" and letter in ("", v.name)])

    def _nested_counterexample(self, goal: Goal, candidate: Point | None) -> Decision | None:
        """Where the claim has quantifiers, a counterexample needs a proof of its own."""
        if not any(contains(claim, QUANTIFIERS) for claim in goal.failure):
            return None
        plain_given = [h for h in goal.hypotheses if not contains(h, QUANTIFIERS)]
        simple = examples(plain_given, goal, 3000, goal.variables)
        for point in (next(simple, None), next(simple, None), candidate):
            if point is None or not satisfies(point, [*plain_given, *(make("eq", v, v) for v in goal.variables)], goal):
                continue
            there = goal.at({name: as_term(value) for name, value in point.items()})
            denial = make("not", there.claim) if there.claim.op == "exists" else negated(there.claim)
            wanted = all_of([*(h for h in there.hypotheses if contains(h, QUANTIFIERS)), denial])
            if proof := prove(replace(there, patience=0.3).about((), wanted)):
                lead = sentence(say("take ", "取 ") + assignment(point)) + " " if point else ""
                lead += sentence(say("the claim is false: we show that ", "结论不成立。下证：") + words(denial))
                return self._decision("refuted", combined(lead, proof), point)
        return None

    def _require_consistency(self, goal: Goal, *, shown: bool = False) -> None:
        """A proof from contradictory hypotheses is valid, but nearly always means a slip in the statement."""
        given = list(goal.hypotheses)
        if not given or example(given, goal, 10_000) is not None:
            return
        outcome = solve(given, goal, 1.5 if shown else 0.7)
        if outcome.status == "possible" or (outcome.point is not None and satisfies(outcome.point, given, goal)):
            return
        if outcome.status == "impossible" or prove(replace(goal, patience=0.2).claiming(FALSE)):
            raise Contradictory(say("The hypotheses contradict each other.", "题设条件互相矛盾。"))
        if shown:
            raise Unsettled(
                say("It could not be shown that the conditions can be met.", "未能证明存在满足条件的取值。")
            )

    def _asked(self, hypotheses: tuple[Term, ...], asked: Term) -> Decision:
        answers = list(dict.fromkeys(self.problem.answers))
        if not answers:
            goal = self._guarded(hypotheses, equal(asked, asked))
            if (guess := some_value(asked, goal)) is None:
                self._require_consistency(goal)
                raise _undecided()
            answers = [guess]
        if self.problem.wants_fraction and not all(part.op in ("num", "div", "neg") for part in walk(answers[0])):
            raise Unsettled(say("The answer is not the fraction that was asked for.", "答案不是所要求的分数。"))
        claim = all_of(equal(asked, answer) for answer in answers)
        decision = self._decided(hypotheses, claim)
        goal = self.blank.about(Guard(self.blank.sequences).hypotheses(hypotheses), claim)
        if decision.verdict == "proved":
            self._require_consistency(goal, shown=True)
            return replace(decision, answer=maths(answers[0]))
        # Where several values are possible, the question may rest on a convention that it does not state.
        wrong = not free(*hypotheses) or (not free(*answers) and prove(goal.claiming(negated(claim))))
        if self.problem.answers and wrong and (not free(asked) or hypotheses or free(*answers)):
            return decision
        raise Unsettled(say("The conditions do not determine a single value.", "题设条件不能确定唯一的值。"))

    def _solved(self) -> Decision:
        if free(self.problem.goal) or self.problem.hypotheses:
            raise _undecided()
        subject, condition, _ = self.problem.goal.args
        goal = self._guarded(tuple(parts(self._evaluated(condition, ()), "and")), TRUE)
        if self.problem.answers:
            answer = all_of(self.problem.answers)
            decision = self._decided(
                (), make("and", make("implies", condition, answer), make("implies", answer, condition))
            )
            return replace(decision, answer=words(answer)) if decision.verdict == "proved" else decision
        if not (result := all_values(subject, goal)):
            raise _undecided()
        found = in_order(result[0])
        answer_text = (
            words(any_of(make("eq", subject, known) for known in found)) if found else say("no solution", "无解")
        )
        return replace(self._proved(result[1]), answer=answer_text)

    def _proved(self, proof: Proof) -> Decision:
        return self._decision("proved", proof, None)

    def _refuted(self, goal: Goal, point: Point) -> Decision:
        there = goal.at({name: as_term(value) for name, value in point.items()})
        steps = worked(there.claim, Calculator(goal.sequences, work=2_000_000))
        text = sentence(say("take ", "取 ") + assignment(point)) + say(" ", "") if point else ""
        text += say("The hypotheses hold there. ", "此时题设成立。") * bool(goal.hypotheses and point)
        text += sentence(say("exact computation gives ", "精确计算得 ") + steps) + say(" ", "") if steps else ""
        text += say(f"So it is false that {words(there.claim)}.", f"故 {words(there.claim)} 不成立。")
        return self._decision("refuted", Proof("counterexample" if point else "computation", text), point)

    def _decision(self, verdict: Verdict, proof: Proof, point: Point | None) -> Decision:
        whole = combined(*self.findings, proof)
        values = {name: plain(as_term(value)) for name, value in point.items()} if point else None
        return Decision(verdict, "", values, whole.text, whole.method)
