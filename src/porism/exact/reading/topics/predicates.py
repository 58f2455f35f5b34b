"""What exercises claim of functions, series, matrices, sets and formulas."""

from collections.abc import Callable

from porism.exact.claims.terms import Term, make, rewritten
from porism.exact.claims.topics.exercise import named
from porism.exact.reading.grammar.rules import always, same
from porism.exact.reading.topics.formula import LOGIC
from porism.exact.reading.topics.phrases import (
    UNSTATED,
    define,
    derived,
    joiners,
    limited,
    listing,
    members,
    rule,
    words,
)

SUBJECT = Term("subject")
_AS_WELL = Term("word", name="and")
_AND = "(, | [,] (and | but | 且 | 并 且 | 但))"


def operation(op: str, name: str = "") -> Callable[..., Term]:
    return lambda *args: named(op, name, *(UNSTATED if arg is None else arg for arg in args))


def _denied(claim: Term) -> Term:
    return make("denied", claim)


def both(*claims: Term) -> Term:
    return make("both", *claims)


def affirmed(yes: bool, claim: Term) -> Term:
    return claim if yes else _denied(claim)


def predicate(action: Callable[..., Term | None], *patterns: str) -> None:
    """What follows a subject. Several may share one, as in "is invertible and has rank 2"."""
    define("predicate", lambda *args: action(SUBJECT, *args), *patterns)


@rule("claim", "{subject} {predicates}")
def said_of(subject: Term, claim: Term) -> Term:
    return rewritten(claim, lambda part: subject if part == SUBJECT else part)


define("predicates", same, "{predicate}")
define("predicates", both, "{predicate} {furthers}")
define("furthers", same, f"{_AND} {{further}}")
define("furthers", both, f"{_AND} {{further}} {{furthers}}")
define("further", same, "{predicate}")
define("further", lambda yes, value: affirmed(yes, make("eq", SUBJECT, value)), "{equals} {plain}")
define(
    "claim",
    lambda subject, claim, answer: make("exactly_when", said_of(subject, claim), answer),
    "{subject} {predicate} [,] (if and only if | iff | (exactly | precisely) (when | for) | 当 且 仅 当) {answer}",
)
words("is", {True: "(is | are | 是 | 为)", False: "((is | are) not | 不 是 | 不 为)"})
words(
    "equals",
    {
        True: "(is [exactly | equal to | given by] | equals | evaluates to | 是 | 为 | 等 于)",
        False: "(is not [equal to] | does not equal | 不 等 于)",
    },
)
define("claim", same, "{relation}")
define("claim", lambda _, relation: relation, "{noun} {relation}")
define("claim", lambda a, yes, b: affirmed(yes, make("eq", a, b)), "{thing} {equals} {subject}")
define(
    "claim",
    lambda x, among: make("element", x, among),
    "{term} (in | 属 于 | is an element of | is a member of | belongs to) {thing}",
)
define("claim", lambda f: make("valid", f) if f.op in LOGIC else None, "{term}")

# What may be said of one thing: "is (not) …" in English, "(不) …" or "(不) 是 … 的" in Chinese.
_QUALITIES: list[tuple[Callable[[Term], Term], str, str]] = [
    (operation("converges"), "convergent", "收 敛"),
    (lambda s: _denied(make("converges", s)), "divergent", "发 散"),
    (operation("absolutely"), "absolutely convergent", "绝 对 收 敛"),
    (operation("conditionally"), "conditionally convergent", "条 件 收 敛"),
    (operation("finite_value"), "finite", "有 限"),
    (operation("invertible"), "(invertible | nonsingular | an invertible matrix)", "(可 逆 | 非 奇 异)"),
    (lambda a: _denied(make("invertible", a)), "(singular | a singular matrix)", "奇 异"),
    (lambda a: make("eq", make("transpose", a), a), "[a] symmetric [matrix]", "对 称"),
    (lambda a: make("eq", make("transpose", a), -a), "[a] (skew symmetric | antisymmetric) [matrix]", "反 对 称"),
    (lambda a: make("eq", make("transpose", a) * a, Term("identity")), "[an] orthogonal [matrix]", "正 交"),
    (lambda a: make("eq", make("matrix_power", a, 2), a), "[an] idempotent [matrix]", "幂 等"),
    (operation("nilpotent"), "[a] nilpotent [matrix]", "幂 零"),
    (operation("definite"), "[a] positive definite [matrix]", "正 定"),
    (operation("tautology"), "(a tautology | always true | [logically] valid)", "(重 言 式 | 永 真 式)"),
    (
        lambda f: _denied(make("satisfiable", f)),
        "(a contradiction | unsatisfiable | always false)",
        "(矛 盾 式 | 永 假 式)",
    ),
    (operation("satisfiable"), "satisfiable", "可 满 足 [式]"),
    (
        operation("contingent"),
        "(a contingency | contingent | neither a tautology nor a contradiction)",
        "非 重 言 [式] 的 可 满 足 式",
    ),
]
for _make, _english, _chinese in _QUALITIES:
    define("quality", always(_make), _english, f"{_chinese} [矩 阵 | 的]")
words("copula", {True: "[是 | 为]", False: "不 [是]"})
define("copula", same, "{is}")
predicate(lambda thing, yes, quality: affirmed(yes, quality(thing)), "{copula} {quality}")
define("furthers", lambda quality: _denied(quality(SUBJECT)), "[,] but not {quality}")
define("furthers", lambda quality: quality(SUBJECT), "and {quality}")
_VERBS: list[tuple[Callable[[Term], Term], str]] = [
    (operation("converges"), "converges"),
    (lambda s: _denied(make("converges", s)), "(diverges | does not converge)"),
    (operation("absolutely"), "converges absolutely"),
    (lambda s: _denied(make("absolutely", s)), "does not converge absolutely"),
    (operation("conditionally"), "(converges conditionally | converges [,] but not absolutely)"),
    (operation("exists_limit"), "(exists | 存 在)"),
    (lambda s: _denied(make("exists_limit", s)), "(does not exist | fails to exist | 不 存 在)"),
    (lambda s: _denied(make("exists_limit", make("sequence_limit", s))), "(has no limit | 没 有 极 限)"),
    (operation("invertible"), "has an inverse"),
    (lambda a: make("eq", make("inverse_matrix", a), a), "is its own inverse"),
    (operation("full_rank"), "(has full rank | 满 秩)"),
    (operation("no_real_eigenvalue"), "(has no real (eigenvalue | eigenvalues) | (没 有 | 无) 实 [数] 特 征 值)"),
    (
        operation("tautology"),
        "(is true for (all | every) (truth (values | assignment | assignments)) [of the variables])",
    ),
    (lambda a: _denied(make("invertible", a)), "(has no inverse | does not have an inverse)"),
]
for _make, _pattern in _VERBS:
    predicate(_make, _pattern)

# Calculus.
predicate(
    operation("converges_to"),
    "(converges to | tends to | has [the] limit | 收 敛 (于 | 到)) {thing}",
    "(converges | is convergent) [,] (with | and has) [the] (sum | value | limit) {thing}",
    "(converges | is convergent) [,] and [that] its (sum | value | limit) (is | equals) {thing}",
    "收 敛 [,] [且] [其] (和 | 值 | 极 限) (为 | 是 | 等 于) {thing}",
)
predicate(lambda s, total: make("eq", make("summed", s), total), "(sums to | has [the] sum) {thing}")
predicate(lambda f, _: make("tautology", f), "is true for all [truth] values of {names}")
define(
    "claim",
    lambda f, x, slope: make("eq", derived(1, f, x, None), slope),
    "differentiating {subject} [{variable}] (gives | yields) {plain}",
    "[对] {owner} [{variable}] 求 导 [,] [可] 得 {plain}",
)
define(
    "claim",
    lambda s, end: make("converges_to", s, end) if end.op in ("infinity", "neg") else None,
    "{subject} (diverges to | 发 散 (到 | 于)) {plain}",
)
define(
    "claim",
    lambda body, value, approach: make("eq", limited(None, body, approach), value),
    "{1:subject} (approaches | (tends | converges) to) {2:plain} (as | when) {3:tending}",
    "(as | when | 当) {3:tending} [时] [,] {1:subject} (approaches | tends to | 趋 [向 | 近] 于) {2:plain}",
)
define(
    "claim",
    lambda arrow, approach: (
        make("eq", limited(None, arrow.args[0], approach), arrow.args[1]) if arrow.op == "arrow" else None
    ),
    "{1:term} (as | when) {2:tending}",
    "(as | when | 当) {2:tending} [时] [,] {1:term}",
)
define(
    "claim",
    lambda big, small, x: make("eq", make("antiderivatives", small, x or UNSTATED), make("one_of_them", big)),
    "{1:subject} is (an antiderivative | a primitive) of {2:subject} [{3:variable}]",
    "(an antiderivative | a primitive) of {2:subject} [{3:variable}] is {1:subject}",
    "{1:owner} (是 | 为) {2:owner} [{3:variable}] 的 [一 个] 原 函 数",
    "{2:owner} [{3:variable}] 的 一 个 原 函 数 (是 | 为) {1:owner}",
)
define(
    "thing",
    operation("antiderivatives"),
    "the [indefinite] (integral | antiderivative) of {subject} [{variable}]",
    "{owner} [{variable}] 的 不 定 积 分",
)
define(
    "claim",
    lambda f, slope, place: make("eq", derived(1, f, None, place), slope),
    "{subject} has derivative {subject} [{place}]",
)
define(
    "claim",
    lambda f, relation: both(make("mentioned", f), relation),
    "{subject} (satisfies | is a solution (of | to) | solves | 满 足) [the [differential] equation | [微 分] 方 程] "
    "{relation}",
    "{subject} has {relation}",
)
words("regular", {"continuous": "(continuous | 连 续)", "differentiable": "(differentiable | 可 导 | 可 微)"})
define(
    "claim",
    lambda f, yes, op, place: affirmed(yes, make(op, f, place)),
    "{1:subject} {2:is} {3:regular} {4:place}",
    "{1:owner} {4:place} {2:copula} {3:regular}",
)
define(
    "claim",
    lambda f, place: both(make("continuous", f, place), _denied(make("differentiable", f, place))),
    "{subject} is continuous but not differentiable {place}",
    "{owner} {place} 连 续 [,] 但 不 可 导",
)
for _name, _noun in (
    ("radius", "radius of convergence"),
    ("convergence", "interval of convergence"),
    ("rank", "rank"),
    ("det", "determinant"),
    ("trace", "trace"),
    ("nullity", "nullity"),
    ("inverse_matrix", "inverse"),
    ("characteristic", "characteristic polynomial"),
    ("size", "cardinality"),
):
    define(
        "measure",
        lambda value, op=_name: make("eq", make(op, SUBJECT), value),
        f"[a | the] {_noun} [equal to | of] {{amount}}",
    )
define("amount", same, "{thing}", "{count}")
define("predicate", same, "has {measure}")
define("furthers", same, "[,] (with | and) {measure}")

# Matrices.
listing("values", "formula")
define("thing", operation("spectrum"), "the [set of] eigenvalues of {subject}", "{owner} 的 [全 部 | 所 有] 特 征 值")
define(
    "claim",
    operation("eigenvalues"),
    "the eigenvalues of {1:subject} are [exactly] {2:values}",
    "the only eigenvalue of {1:subject} is {2:values}",
    "{1:subject} has [the] eigenvalues {2:values}",
    "{2:values} are the eigenvalues of {1:subject}",
    "{1:owner} 的 [全 部 | 所 有] 特 征 值 [分 别] (是 | 为) {2:values}",
)
define(
    "claim",
    lambda a, count, values: make("eigenvalues", a, values) if count.value == len(members(values)) else None,
    "{1:owner} 的 {2:count} 个 特 征 值 [分 别] (是 | 为) {3:values}",
    "the {2:count} eigenvalues of {1:subject} are {3:values}",
)
# These may list only some of them, and are read both ways.
define("claim", operation("eigenvalues", "some"), "{subject} has eigenvalues {values}", "{owner} 有 特 征 值 {values}")
define(
    "claim",
    lambda value, yes, a: affirmed(yes, make("eigenvalue", a, value)),
    "{formula} {is} an eigenvalue of {subject}",
    "{formula} {is} {owner} 的 [一 个] 特 征 值",
)
define(
    "belonging",
    same,
    "[,] (with | for | corresponding to | associated with | belonging to) [the] [corresponding] eigenvalue {formula}",
    "[,] (for | corresponding to) {equation}",
)
define("belonging", same, "[的] (属 于 | 对 应 [于]) [特 征 值] {formula}")
define(
    "claim",
    lambda v, yes, a, value: affirmed(yes, make("eigenvector", a, v, *[value] * (value is not None))),
    "{subject} {is} an eigenvector of {subject} [{belonging}]",
    "{owner} {is} {owner} [{belonging}] 的 [一 个] 特 征 向 量",
    "{owner} {is} {owner} 的 [一 个] 特 征 向 量 , 对 应 [的] 特 征 值 (为 | 是) {formula}",
)
define(
    "claim",
    lambda a, yes, field: affirmed(yes, named("diagonalisable", field or "", a)),
    "{1:subject} {2:is} (diagonalizable | diagonalisable) [{3:over}]",
    "{1:owner} [{3:over}] {2:copula} (可 [以] | 能) [相 似] 对 角 化",
)
define(
    "pair",
    operation("tuple"),
    "[the] [matrices | sets | formulas | propositions | statements] {owner} (and | 与 | 和) {owner}",
)
words("commuting", {True: "(commute | 可 交 换)", False: "(do not commute | 不 可 交 换)"})
define("claim", lambda p, yes: affirmed(yes, make("commute", *p.args)), "{pair} {commuting}")
define(
    "claim",
    lambda p: make("eq", make("inverse_matrix", p.args[0]), p.args[1]),
    "{pair} (are inverses [of each other] | 互 [为] 逆 [矩 阵])",
)
words(
    "independent", {True: "(are linearly independent | 线 性 无 关)", False: "(are linearly dependent | 线 性 相 关)"}
)
listing("owners", "owner")
define(
    "claim",
    lambda vs, yes: affirmed(yes, make("independent", *members(vs))),
    "[the] [vectors | 向 量 组] {owners} {independent}",
)
define(
    "space", lambda power: power.args[1] if power.op == "pow" and power.args[0].name in ("ℝ", "R") else None, "{term}"
)
words("spanning", {"basis": "((form | are) a basis (of | for) | 构 成)", "span": "(span | 张 成)"})
define(
    "claim",
    lambda vs, no, op, size: affirmed(not no, make(op, size, *members(vs))),
    "[the] [vectors | 向 量 组] {owners} [{negation}] {spanning} {space} [的 [一 组 | 一 个] 基]",
)
words("negation", {True: "(do not | 不)"})
define(
    "claim",
    lambda u, v, yes: affirmed(yes, make("eq", make("dot", u, v), 0)),
    "[the] [vectors] {owner} (and | 与 | 和) {owner} {copula} (orthogonal | perpendicular | 正 交 | 垂 直)",
)

# Sets and logic.
words("inclusion", {"equal": "(subset | 子 集)", "proper": "(proper subset | 真 子 集)"})
define(
    "claim",
    lambda a, yes, name, b: affirmed(yes, named("subset", name, a, b)),
    "{1:thing} {2:is} a {3:inclusion} of {4:thing}",
    "{1:owner} {2:is} {4:owner} 的 {3:inclusion}",
)
words("disjoint", {True: "(are disjoint | 不 相 交)", False: "are not disjoint"})
define(
    "claim",
    lambda p, yes: affirmed(yes, make("eq", make("intersection", *p.args), Term("finite"))),
    "{pair} {disjoint}",
)
define(
    "claim",
    lambda s, count, size: make("eq", make("choices", s, size), count),
    "{subject} has [exactly] {count} subsets (with [exactly] | of size) {count} [elements]",
)
define("claim", lambda p: make("eq", *p.args), "{pair} (are equal | 相 等)")
words(
    "counted",
    {
        "size": "(element | elements | members | 元 素)",
        "subsets": "(subsets | 子 集)",
        "proper_subsets": "(proper subsets | 真 子 集)",
        "nonempty_subsets": "(nonempty subsets | 非 空 子 集)",
        "nontrivial_subsets": "(nonempty proper subsets | 非 空 真 子 集)",
    },
)
define(
    "claim",
    lambda s, count, op: make("eq", make(op, s), count),
    "{subject} (has | contains) [exactly] {count} {counted}",
    "{subject} [中] [共 | 恰 [好]] (有 | 含 有) {count} 个 {counted}",
)
define("claim", lambda s, op, count: make("eq", make(op, s), count), "{owner} 的 {counted} [共] 有 {count} 个")
define(
    "claim",
    lambda a, yes, b: affirmed(yes, make("equivalent", a, b)),
    "{thing} {is} [logically] equivalent to {thing}",
    "{thing} {copula} [逻 辑] (等 价 | 等 值) 于 {thing}",
)
define(
    "claim",
    lambda p, yes: affirmed(yes, make("equivalent", *p.args)),
    "{pair} {copula} [logically | 逻 辑] (equivalent | 等 价 | 等 值) [的]",
)
define(
    "claim",
    lambda p: make("equivalent", *p.args),
    "{pair} (have the same truth (table | tables | values) | [的] 真 值 表 相 同)",
)
define(
    "claim",
    lambda f, yes, op: affirmed(yes, make("equivalent", f, make(op, f))),
    "{subject} {is} [logically] equivalent to its {relative}",
)
words("relative", {"contrapositive": "contrapositive", "converse": "converse"})


def _is_literal(term: Term) -> bool:
    return (term.args[0] if term.op == "not" else term).op == "var"


@rule(
    "claim",
    "[the premises] {1:owners} [together] [logically | tautologically] (entails | entail | implies | imply | [逻 "
    "辑] 蕴 (含 | 涵)) {2:owner}",
    "{2:owner} (follows [logically] from | is a logical consequence of) [the premises] {1:owners}",
    "the argument with premises {1:owners} [,] and conclusion {2:owner} is valid",
    "the argument {1:owners} [,] therefore {2:owner} is valid",
    "(由 | 从) [前 提] {1:owners} [可 以 | 可 | 能] 推 出 [结 论] {2:owner}",
)
def _entails(premises: Term, conclusion: Term) -> Term | None:
    return (
        None
        if "or" in joiners(premises)
        else make("tautology", make("arrow", make("and", *members(premises)), conclusion))
    )


words("truth", {True: "(true | 真 [命 题])", False: "(false | 假 [命 题])"})
define("valued", lambda f, true: f if true else make("not", f), "{term} (is | 是 | 为) {truth}")
listing("valuation", "valued")
define(
    "claim",
    lambda given, claim: _entails(given, claim) if all(map(_is_literal, members(given))) else None,
    "(if | when | 若 | 当) {valuation} [时] [,] [then | 则] {valued}",
)
words(
    "then",
    {
        "implies": "(implies [that] | 蕴 (含 | 涵))",
        "equivalent": "[,] (if and only if | iff | is equivalent to | 当 且 仅 当 | 等 价 于)",
    },
)
define("claim", lambda a, op, b: make(op, a, b), "{conditions} [holds | 成 立] {then} {conditions}")
define(
    "claim",
    lambda kind, x, a, b: make("equivalent", make("listed", make("declared", kind, x), _AS_WELL, a), b),
    "(a | an) {kind} {name} satisfies {conditions} (if and only if | iff) {conditions}",
)
