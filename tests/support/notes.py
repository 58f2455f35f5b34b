"""Small vaults for the tests of recall."""

NOTES = {
    "Analysis/Banach.md": r"""---
aliases: [Contraction principle]
tags: [analysis/metric]
updated: 2025-01-02
---
# Banach fixed point theorem

```ad-theorem
title: Banach
A contraction of a complete metric space has exactly one fixed point.
```

## Proof

Iterate, starting anywhere. The iterates form a [[Cauchy sequence|Cauchy]] sequence,
because
$$
d(x_{n+1}, x_n) \leq q^n d(x_1, x_0).
$$
""",
    "Analysis/Cauchy sequence.md": r"""#analysis

> [!definition] Cauchy
> The terms become arbitrarily close to each other:
> $$
> \lvert a_m - a_n \rvert < \varepsilon
> $$
""",
    "Algebra/Lagrange.md": "The order of a subgroup divides the order of a finite group. #algebra\n",
    "Algebra/Power series.md": "The ring $R[[x]]$ is local if $R$ is. Write `[[Banach]]` for a link.\n",
    "Sums.md": r"Gauss found $\sum_{k=1}^{n} k = \frac{n(n+1)}{2}$ at school." + "\n",
    "Geometry.md": "In a right triangle a² + b² = c² holds.\n",
    "概率/贝叶斯.md": "# 贝叶斯公式\n\n由先验概率和似然计算后验概率。\n",
    "概率/大数定律.md": "# 大数定律\n\n独立同分布随机变量的样本均值依概率收敛于期望。\n",
}


def write_notes(root, notes):
    for name, content in notes.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def paths(found):
    return [match.path for match in found.matches]
