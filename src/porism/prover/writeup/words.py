"""The fixed words of `solution.md` and `progress.md`, in English and Chinese."""

from porism.base.text import is_chinese

_WORDS = {
    "solution": ("Solution", "解答"),
    "answer": ("**Answer.**", "**答案：**"),
    "false": ("**The statement is false.**", "**原命题不成立。**"),
    "problem": ("Problem", "问题"),
    "idea": ("Idea", "思路"),
    "unrefereed": (
        "*This summary was not refereed, and is no part of the proof.*",
        "*本段概要未经审查，不是证明的一部分。*",
    ),
    "lemma": ("Lemma {}", "引理 {}"),
    "proposition": ("Proposition {}", "命题 {}"),
    "theorem": ("Theorem", "定理"),
    "assumed": (" (assumed, not checked)", "（假设，未经审查）"),
    "source": ("Assumed from {}.", "出处：{}。"),
    "proof": ("**Proof.**", "**证明：**"),
    "note": ("How this was checked", "审查说明"),
    "exact": (
        "**Evidence: exact.** Decided by machine, with no language model.",
        "**依据：exact。** 由机器精确判定，未使用语言模型。",
    ),
    "kernel": (
        "Porism's kernel checked a certificate exactly. `porism verify` rechecks it from the evidence file.",
        "Porism 内核已用精确算术检验了证书。可对依据文件运行 `porism verify` 重新检验。",
    ),
    "solver": (
        "This verdict rests on a solver (z3 or SymPy). An independent test found nothing against it, but there is no "
        "certificate.",
        "此结论依赖求解器（z3 或 SymPy）。独立检验未发现问题，但没有证书。",
    ),
    "refereed": (
        "**Evidence: refereed.** Language models wrote this proof and checked it. It is not a formal proof.",
        "**依据：refereed。** 本证明由语言模型写出并审查，不是形式化证明。",
    ),
    "user": (
        "**Evidence: user.** This solution rests on propositions added by hand, which are assumed, not checked:",
        "**依据：user。** 本解答依赖下列手动加入的命题，它们只是假设，未经审查：",
    ),
    "one model": (
        "Every referee was the same model, {}, so they may all have made the same mistake.",
        "所有审查都由同一个模型（{}）完成，因此可能犯同样的错误。",
    ),
    "models": ("The referees were these models: {}.", "参与审查的模型：{}。"),
    "level": ("They held the proof to this level: {}", "审查时要求的程度：{}"),
    "files": ("Kept in `verified_propositions`, with the evidence:", "原文及依据保存在 `verified_propositions` 中："),
    "withdrawn banner": (
        "**Withdrawn: do not rely on this solution.** Run `porism status` to see what changed.",
        "**已撤回（withdrawn）：请勿依赖本解答。** 运行 `porism status` 可查看原因。",
    ),
    "progress": ("Progress", "进展"),
    "not solved": ("**The problem is not solved.**", "**问题尚未解决。**"),
    "open": ("What remains open", "尚待解决"),
    "all open": ("The whole problem.", "整个问题。"),
    "gap": ("A step that no draft has closed.", "尚未补上的一步。"),
    "short": ("{} does not settle the problem:", "{} 尚不足以解决问题："),
    "repair": ("The objections to the best failed attempt, below.", "对最接近成功的尝试的审查意见（见下文）。"),
    "proved": ("What is proved", "已证明的结论"),
    "nothing": ("Nothing yet.", "暂无。"),
    "more": ("… and {} more; `porism status` lists them all.", "……另有 {} 条，可用 `porism status` 查看。"),
    "withdrawn": ("Withdrawn", "已撤回"),
    "attempt": ("The best failed attempt", "最接近成功的尝试"),
    "no proof": (
        "**This is not a proof.** It is kept, with its reviews, in `{}`.",
        "**这不是证明。** 原稿和审查意见保存在 `{}`。",
    ),
    "claim": ("What it claimed", "它的结论"),
    "argument": ("Its argument", "它的论证"),
    "why": ("Why it failed", "失败原因"),
    "error finding": ("**Error**", "**错误**"),
    "gap finding": ("**Gap**", "**漏洞**"),
    "at": (" at “{}”", "（“{}”）"),
    "unconfirmed": (" (A referee's claim, not confirmed.)", "（审查者的说法，未经确认。）"),
    "others": ("Other routes that failed", "其他未成功的思路"),
    "lemmas refereed": (
        "Language models wrote and checked the proofs of the lemmas. They are not formal proofs.",
        "各引理的证明由语言模型写出并审查，不是形式化证明。",
    ),
}


def words_for(problem: str) -> dict[str, str]:
    """The words in the language of `problem`."""
    chinese = is_chinese(problem)
    return {key: pair[chinese] for key, pair in _WORDS.items()}
