"""Finding notes by their words, their formulas and their meaning."""
