"""Reads exercises in calculus, matrices, sets, logic, solution sets and polynomials.

| Modules | Job |
|---|---|
| `tokens`, `formula`, `shapes` | Signs and formulas, as they are built |
| `phrases`, `methods`, `sentences` | The grammar, which gives every reading as a tree |
| `predicates`, `structures`, `functions`, `equations` | Its claims, by topic |
| `setting`, `parameters` | Definitions, declarations, and letters that have neither |
| `second_meanings` | Notation that is refused, or that no refutation may rest on |
| `quantities`, `sets`, `studies`, `linear`, `assertions` | What a tree means. Each class extends the one before |
| `statement` | The problems of a text, and the choice between this grammar and the general one |
"""
