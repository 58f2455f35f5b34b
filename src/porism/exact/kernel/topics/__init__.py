"""Checks for calculus, matrices, sets, logic, solution sets and polynomials.

The kernel works the exercise itself, in exact arithmetic, and writes down each fact that it uses. What cannot be
computed directly (an antiderivative, the roots of an equation) is a hint in the certificate, checked before it is used.

| Modules | Job |
|---|---|
| `forms`, `normal` | A normal form for elementary expressions, in which zero is seen to be zero |
| `derivatives`, `polynomials` | Where an expression is defined, its derivative; division and Sturm's theorem |
| `region` | The sign of an expression under conditions on its letters |
| `expansions`, `limits`, `quotients` | Asymptotic expansions, and limits by them or by L'Hôpital's rule |
| `integrals`, `series`, `calculus` | What rests on limits |
| `matrices`, `factors`, `logic`, `line`, `variation`, `residues`, `sets` | One topic each |
| `work`, `exercises` | Hints and facts; the rule that ties all this to a goal |
"""
