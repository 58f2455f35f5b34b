"""The kernel: checks a certificate against a claim, in exact arithmetic. Nothing else may say "proved".

A proof is a tree of steps. Each step names a rule, and the rule either refuses the step or returns the goals that are
left. `rules` holds the table of rules, `outcomes` says which goals a verdict needs, and the other modules are rules.
"""
