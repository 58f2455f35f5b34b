"""Whole sentences, each as what it does: assume, claim, ask, or give the answer."""

import re
from dataclasses import dataclass
from functools import partial

from porism.exact.claims.terms import (
    TRUE,
    Term,
    all_of,
    any_of,
    free,
    implies,
    joined,
    make,
    num,
    parts,
    quantified,
    substitute,
    var,
)
from porism.exact.reading.grammar.clauses import WE_HAVE, loosely
from porism.exact.reading.grammar.items import Item
from porism.exact.reading.grammar.kinds import AND, EVERY, IT, SUCH_THAT, Declaration, about
from porism.exact.reading.grammar.rules import Parser, always, define, rule, same, terminal
from porism.exact.reading.grammar.values import selected, values_of


@dataclass(frozen=True)
class Step:
    role: str
    """assume, claim, state (a bare sentence), conclude ("Then …"), ask, simplify, solve, answer, fraction or
    induction."""
    term: Term = TRUE
    defines: bool = False
    """Whether it is assumed with a word that defines, such as "let", and not with "if" or "suppose"."""


Steps = tuple[Step, ...]


def _one(role: str, term: Term | None) -> Steps | None:
    return (Step(role, term),) if term else None


def _sequence_name(parser: Parser, item: Item) -> bool | None:
    # In "(a_n)_{n≥1}", the range only repeats what the first terms say.
    ranged = re.fullmatch(r"_\{[a-z]>=[01]\}", "".join(token.text for token in item.tokens[1:][-6:]))
    tokens = item.tokens[:-6] if ranged else item.tokens
    tokens = tokens[1:-1] if (tokens[0].text, tokens[-1].text) == (r"\{", r"\}") else tokens
    term = parser.formula(Item(tokens=tokens)) if tokens else None
    return True if term and term.op == "call" and term.args[0].op == "var" else None


terminal("sequence", _sequence_name)
define("let", always(True), "let | [we] define | put | set | consider | 设 | 令 | 记 | 定义")
define("let", always(False), "(suppose | [we] assume | given) [that] | fix | 已知 | 假设 | 给定")
_SEQUENCE = "(a | the) sequence [of (numbers | integers)]"
_BY = "[defined | given] [recursively] (by | as | with | such that | satisfying) [:]"
_SHOW = "[please] (prove [or disprove] | show | verify | demonstrate | establish | check)"
_FOLLOWING = "the following [statement | claim | result | identity | inequality | formula | equality]"
_THAT = f"[that | [that] {_FOLLOWING} [holds | is true] [.]] [, | :]"
_PROVE = (
    f"({_SHOW} {_THAT} | true or false [: | ?] | is it true that"
    " | ([请 | 试] (证明 | 求证) | 试证)"
    " [(下列 | 以下 | 下面的) ([恒] 等式 | 不等式 | 命题 | 结论) [成立] [.]] [, | :])"
)
_INDUCTION = "[[the principle of] mathematical] induction [on {name}]"
_FIND = (
    "(what (is | are) | find | work out | compute | evaluate | calculate | determine"
    " | which of the following is equal to | [试] 求 [出] | 计算) [:]"
)
_WHERE = "[,] (where | 其中)"


@rule(
    "setting",
    "{names} (be | are | is | denote) [any | arbitrary] {properties}",
    "{names} [都 | 均] (是 | 为) 任意 [的] {kind}",
)
def _being(variables: tuple[Term, ...], kind: Term) -> Term | None:
    return about(kind, *variables)


@rule("setting", "{bounded} (be | are | is) {kind}")
@rule("condition", "{bounded} (are | is) {kind}")
def _bounded_being(declared: Declaration, kind: Term) -> Term | None:
    said = about(kind, *declared.variables)
    return all_of([said, declared.condition]) if said else None


define("condition", _being, "{names} (is | are) (any | [an] arbitrary) {plain_kind}")
define("setting", lambda declared: declared.condition, f"[{EVERY}] {{kind_group}}")
define("setting", lambda variables, kind: about(kind, *variables), "{names} {kind}")
define("settings", lambda a, b: all_of([a, b or TRUE]), f"{{setting}} [(, [{AND}] | {AND}) [let] {{settings}}]")
define("assumption", same, "[函数] {conditions}")
define(
    "assumption",
    lambda a, b: all_of([a, b or TRUE]),
    f"{{settings}} [[,] ({SUCH_THAT} | satisfy | and | ,) {{conditions}}]",
)
define("assumption", lambda _, b: b, f"{{sequence}} [be] {_SEQUENCE} {_BY} {{conditions}}")
define(
    "assumption", lambda _, b: b, f"{_SEQUENCE} [{{sequence}}] [be | is] ({_BY} | satisfy | satisfies) {{conditions}}"
)
define("assumption", lambda _, b: b, "[在] 数列 {sequence} (满足 | 中 ,) [:] {conditions}")
define("assumptions", lambda a, b: all_of([a, b or TRUE]), f"{{assumption}} [{_WHERE} {{conditions}}]")

define("supposition", lambda defines, given: Step("assume", given, defines), "{let} [further] [that] [:] {assumptions}")
define("opening", same, "{supposition}")
define(
    "opening", partial(Step, "assume"), "(if | when | 若 | 如果) [we assume that] {assumptions}", "当 {assumptions} 时"
)
define("opening", lambda declared: Step("assume", declared.condition), f"(for | 对 [于]) [{EVERY}] {{declaration}}")
define("led", lambda step: (step,), "[and] {supposition}")
define("led", lambda given, goal: (given, *goal), "{opening} [,] [then | 则] {goal}")


@rule("led", f"(for | 对 [于]) [{EVERY}] {{declaration}} [,] (let | define | 设 | 令 | 记 | 定义) {{relation}}")
def _defined_for(declared: Declaration, equation: Term) -> Steps | None:
    general = equation.op == "eq" and equation.args[0].op == "call"
    return (Step("assume", _counted(declared, equation), defines=True),) if general else None


define("led", same, "[then] {goal}")
define("led", partial(_one, "conclude"), f"(then | 则 | 那么) [,] {WE_HAVE} {{statement}}")
define("bare", partial(_one, "state"), f"{WE_HAVE} {{statement}}")
define("bare", partial(_one, "assume"), "{declared}")
define("declared", lambda a, b: all_of([a, b]), "[the] {settings} (satisfy | satisfies | 满足) {conditions}")
define("declared", lambda a, b: all_of([a.condition, b]), "[the] {declaration} (satisfy | satisfies) {conditions}")
define("declared", lambda _, b: b, f"{_SEQUENCE} [{{sequence}}] (is {_BY} | satisfies) {{conditions}}")
define("declared", lambda _, b: b, "[在] 数列 {sequence} (满足 | 中 ,) [:] {conditions}")
define("statement", same, "{clause}")
define("hypothesis", same, "{clause}", "{conditions}")
define("domain", same, "{properties}", "{set}")
define("rest", lambda c, rest: (Step("state", c), *(rest or ())) if c.op == "implies" else None, ", {clause} [{rest}]")


@rule("statement", f"{{junction}} ({_WHERE} {{conditions}} | [,] < [where | for | 其中] {{conditions}} >)")
def _where(claim: Term, condition: Term) -> list[Term]:
    declared = tuple(
        dict.fromkeys(p.args[0] for p in parts(condition, "and") if p.op == "is" and p.args[0].op == "var")
    )
    return loosely(claim, Declaration(declared, condition)) if declared else [implies(condition, claim)]


define("goal", partial(_one, "claim"), f"{_PROVE} {WE_HAVE} {{statement}}")
define(
    "goal",
    partial(_one, "claim"),
    "(prove | show) (the following | that the following) (inequality | identity) [holds] {clause}",
)


@rule("goal", f"{_SHOW} [,] (by | using) {_INDUCTION} [,] {_THAT} {{statement}}")
@rule("goal", f"(use {_INDUCTION} to | (by | using) {_INDUCTION} [,]) {_SHOW} {_THAT} {{statement}}")
@rule("goal", f"[请 | 试] (用 | 利用) [数学] 归纳法 [对 {{name}}] {_PROVE} {{statement}}")
def _by_induction(letter: Term | None, claim: Term) -> Steps:
    return (Step("induction", letter or TRUE), Step("claim", claim))


@rule("statement", f"(for | 对 [于]) {{counting}} [, | :] {WE_HAVE} {{clause}}")
@rule("statement", "{2:junction} [,] for [all] {1:counting}", "{2:junction} < {1:counting} >")
def _counted(declared: Declaration, claim: Term) -> Term:
    return quantified("forall", declared.variables, implies(declared.condition, claim))


@rule("counting", "{relation} , {expression} , [{expression} ,] {dots}")
def _counting(first: Term, *later: Term | None) -> Declaration | None:
    """ "n = 1, 2, 3, …". Only from 0 or 1: "2, 3, …" may be the primes."""
    if first.op != "eq" or first.args[0].op != "var" or first.args[1] not in (num(0), num(1)):
        return None
    n, start = first.args
    if any(term not in (None, num(start.value + step)) for step, term in enumerate(later[:-1], 1)):
        return None
    return Declaration((n,), all_of([Term("is", (n,), sort="integer"), make("ge", n, start)]))


terminal("dots", lambda _, item: TRUE if str(item) == "..." else None)
define(
    "goal",
    lambda declared, claim: _one("claim", _counted(declared, claim)),
    f"{_SHOW} [that] {_FOLLOWING} [holds | is true] for {EVERY} {{declaration}} (: | .) {{junction}}",
)
define("goal", lambda steps, given: (Step("assume", given or TRUE), *steps), "{question} [{given}]")
define("given", same, f"[,] (if | when | where | given [that] | {SUCH_THAT} | 其中) {{assumptions}}")
define("given", lambda declared: declared.condition, "for {declaration}")
define("question", partial(_one, "ask"), f"{_FIND} {{value}}", "{value} (是 | 为 | 等于) 多少")
define("question", lambda values: _one("ask", Term("tuple", values)), f"{_FIND} [the values of] {{values}} [的值]")
define("question", partial(_one, "simplify"), "(simplify | expand | 化简 | 展开) [:] {value}")
define(
    "question",
    lambda x: _one("ask", make("divisor_count", x)),
    "how many positive (divisors | factors) does {value} have",
)


@rule("question", "for (what | which) {variables} (is [it true that] | does | do | are) {conditions}")
@rule("question", f"{_FIND} the {{kind_group}} {SUCH_THAT} {{conditions}}")
def _for_what(declared: Declaration, condition: Term) -> Steps:
    return (Step("solve", values_of(declared.given(condition))),)


@rule("question", f"(find | determine | what are | [试] 求 [出]) {EVERY} [the] [possible] {{solutions}}")
@rule("question", "[试] 求 {chinese_solutions}")
def _find_all(declared: Declaration) -> Steps:
    return (Step("solve", values_of(declared)),)


define("chinese_solutions", lambda declared: declared if declared.condition != TRUE else None, "{solutions}")


@rule("question", "(solve | 解) [for {2:variables} [, | :] [given that | if | in]] [:] {1:conditions}")
@rule("question", "solve {conditions} for {variables}")
def _solve(condition: Term, declared: Declaration | None) -> Steps | None:
    unknowns = tuple(sorted(free(condition), key=lambda variable: variable.name))
    return _for_what(declared or Declaration(unknowns), condition) if unknowns else None


@rule("question", "solve {conditions} {among}")
def _solve_among(condition: Term, kind: Term) -> Steps | None:
    said = about(kind, *free(condition))
    return _solve(all_of([said, condition]), None) if said else None


@rule("question", "for what {variables} is {value} {properties}")
def _for_what_is(declared: Declaration, value: Term, said: Term) -> Steps | None:
    condition = about(said, value)
    return _for_what(declared, condition) if condition else None


@rule(
    "question",
    "{value} (can be (written | expressed) (as | in the form) | is) {expression} , where {pair} are"
    f" (relatively prime | coprime) positive integers . {_FIND} {{expression}}",
)
def _in_lowest_terms(value: Term, fraction: Term, pair: tuple[Term, Term], asked: Term) -> Steps | None:
    if fraction != make("div", *pair) or any(part.op != "var" for part in pair):
        return None
    lowest = {part.name: make(op, value) for part, op in zip(pair, ("numerator", "denominator"), strict=True)}
    return (Step("assume", make("gt", value, 0)), Step("ask", substitute(asked, lowest))) if not free(value) else None


@rule("question", "how many {solutions} [are there]")
def _how_many(declared: Declaration) -> Steps | None:
    return _one("ask", selected("count", declared))


@rule("question", f"how many {{declaration}} (satisfy | are there {SUCH_THAT}) {{conditions}}")
@rule("question", "for how many {declaration} (is [it true that] | does) {conditions}")
def _how_many_with(declared: Declaration, condition: Term) -> Steps | None:
    return _how_many(declared.given(condition))


@rule("question", "for how many {declaration} is {value} {properties}")
def _how_many_make(declared: Declaration, value: Term, said: Term) -> Steps | None:
    condition = about(said, value)
    return _how_many(declared.given(condition)) if condition else None


@rule("question", "how many {plain_kind} [{comparison}] are {properties}")
def _how_many_are(kind: Term, comparison: Term | None, said: Term) -> Steps | None:
    condition = about(all_of([kind, comparison or TRUE, said]), var("n"))
    closed = free(said, comparison or TRUE) == [IT]
    return _how_many(Declaration((var("n"),), condition)) if condition and closed else None


# An answer is a proposition: about the unknowns by name, or about `IT`, the thing asked for.
define("answer", lambda value: make("eq", IT, value), "{expression}")
define("answer", lambda values: joined("or", (make("eq", IT, value) for value in values)), "{values}", "{options}")
define("answer", same, "{junction}", "{set}")
define("answer", lambda a, b: any_of([a, b]) if free(a) == free(b) else all_of([a, b]), "{relation} , {relation}")
define(
    "led",
    partial(_one, "answer"),
    "((show | prove) that (it | the answer) is | 证明 (答案 | 它 | 结果) (是 | 为)) [:] {answer}",
)
define("led", always((Step("fraction"),)), "express your answer as a [common | simplified] fraction [in lowest terms]")
define("led", always(()), "express your answer in interval notation")

_END = "(. [.] | ? | ;)"
define("text", lambda first, rest: first + (rest or ()), "({led} | {bare}) [{rest}]")
define(
    "text",
    lambda steps: steps if steps and steps[0].role == "assume" else None,
    f"({_SHOW} {_FOLLOWING} | 证明 (下列 | 以下) (命题 | 结论)) (. | :) {{text}}",
)
define("rest", always(()), _END)
define("rest", same, f"{_END} {{text}}")
define("rest", lambda first, rest: first + (rest or ()), "[,] {led} [{rest}]")
define("rest", always(()), f"{_END} (prove (it | this) | [请 | 试] 证明 [之]) [.]")
