"""Writes a checked certificate as prose, in English or Chinese, and as Lean 4."""
