"""`verified_propositions/` as a graph of propositions, each with its evidence."""
