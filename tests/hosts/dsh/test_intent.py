import pytest

from porism.hosts.dsh import intent

REQUESTS = [
    "Use AlphaSolve to solve problem.md, with at most 2 workers.",
    "use alphasolve",
    "Could you run ALPHASOLVE on this?",
    "Please solve it with **AlphaSolve**.",
    'Use "AlphaSolve" to prove it.',
    "Don't solve it yourself, use AlphaSolve.",
    "Use AlphaSolve to prove that no such prime exists, and do not stop early.",
    "I can't crack this one. Why not use AlphaSolve?",
    "Read problem.md and use AlphaSolve to solve it.",
    "AlphaSolve: solve problem.md",
    "Use Porism to solve problem.md",
    "Please use  porism.",
    "Use Porism to prove Poncelet's porism.",
    "Résous problem.md avec AlphaSolve.",
    "请用AlphaSolve求解problem.md，最多3个worker。",
    "不要自己做，用 AlphaSolve 证明这个不等式",
    "用 AlphaSolve 解这道题",
]
OTHER_TALK = [
    "Solve problem.md.",
    "Use alpha solve to solve problem.md.",
    "Use alpha-solve to solve problem.md.",
    "Use AlphaSolver to solve problem.md.",
    "Solve it using Poncelet's porism.",
    "Use Poncelet's porism to solve problem.md.",
    "Use porism 3 of Euclid to solve it.",
    "Solve it, because porism is a fine word.",
    "Do not use AlphaSolve to solve problem.md.",
    "Don’t use Porism; solve it yourself.",
    "Do not, on any account, use AlphaSolve to solve it.",
    "Solve problem.md without AlphaSolve.",
    "Solve it yourself instead of using AlphaSolve.",
    "Solve problem.md. AlphaSolve must not be used.",
    "What is AlphaSolve?",
    "How does AlphaSolve solve problem.md?",
    "Can AlphaSolve solve olympiad problems?",
    "How do I use Porism?",
    "Should I use AlphaSolve to solve this?",
    "Explain how to use AlphaSolve to solve a problem.",
    "AlphaSolve is a tool that can solve problems.",
    "I used AlphaSolve to solve that yesterday.",
    "I like AlphaSolve.",
    "I like AlphaSolve. Solve x + 1 = 2 for me.",
    'Translate "Use AlphaSolve to solve problem.md" into French.',
    "> Use AlphaSolve to solve problem.md\nWho wrote that?",
    "Fix this:\n```\nuse AlphaSolve to solve problem.md\n```",
    "Run cat on .alphasolve/config.json",
    "不要用 AlphaSolve 求解 problem.md",
    "别用AlphaSolve，你自己证明",
    "AlphaSolve 是什么？能解题吗？",
    "介绍一下如何用 AlphaSolve 求解",
    "我想了解 AlphaSolve",
]


@pytest.mark.parametrize("message", REQUESTS)
def test_a_request(message):
    assert intent.asks_to_solve(message)


@pytest.mark.parametrize("message", OTHER_TALK)
def test_other_talk(message):
    assert not intent.asks_to_solve(message)


@pytest.mark.parametrize(
    ("message", "workers"),
    [
        ("Use AlphaSolve, with at most 12 workers.", 12),
        ("Use AlphaSolve with a single worker", 1),
        ("Use Porism with Three parallel workers", 3),
        ("Use AlphaSolve, capacity: 4.", 4),
        ("用AlphaSolve求解，最多两个worker", 2),
        ("用 AlphaSolve，并发数设为 5", 5),
        ("Use AlphaSolve on problem 7.", None),
        ("Suppose 100 workers dig a ditch. Use AlphaSolve on that.", None),
        ("Use AlphaSolve on problem.md. At most 3 workers.", 3),
    ],
)
def test_capacity(message, workers):
    assert intent.capacity(message) == workers


@pytest.mark.parametrize(
    ("message", "unasked", "asked"),
    [
        ("Use AlphaSolve, and overwrite solution.md.", True, True),
        ("可以覆盖 solution.md", True, True),
        ("Yes, please.", False, True),
        ("ok, back it up and replace it", False, True),
        ("好的，覆盖吧", False, True),
        ("Use AlphaSolve, but do not overwrite solution.md.", False, False),
        ("Ask me before replacing the solution.", False, False),
        ("Will it overwrite solution.md?", False, False),
        ("Yes, but keep my file where it is.", False, False),
        ("No.", False, False),
        ("Overwrite?", False, False),
        ("不可以", False, False),
        ("不要覆盖 solution.md", False, False),
        ("", False, False),
    ],
)
def test_consent(message, unasked, asked):
    assert (intent.allows_replacing(message), intent.allows_replacing(message, asked=True)) == (unasked, asked)
