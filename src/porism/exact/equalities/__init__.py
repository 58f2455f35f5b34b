"""Finds the false equalities between plain numbers in a proof."""
