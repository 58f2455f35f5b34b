"""Writes a checked proof as Lean 4 that needs no library beyond Lean's own.

Each step becomes a theorem that states its goal, and is proved from the theorems of the steps below it. `source` holds
the file, `terms` the notation, `facts` what the kernel sees at a glance, and `rules` one proof for each kernel rule.
"""
