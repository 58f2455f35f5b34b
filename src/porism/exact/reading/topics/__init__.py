"""Reads exercises in calculus, matrices, sets, logic, solution sets and polynomials.

| Modules | Job |
|---|---|
| `tokens`, `formula` | Signs and formulas, as they are built |
| `phrases`, `predicates`, `equations`, `sentences` | The grammar, which gives every reading as a tree |
| `setting`, `quantities`, `sets`, `assertions` | What a tree means: definitions, sorts and binders |
| `statement` | The problems of a text, and the choice between this grammar and the general one |
"""
