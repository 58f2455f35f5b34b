"""Prove, remember and study mathematics with a language model, within a budget."""

__version__ = "0.1.0"
