"""The daily audit: upkeep that needs no judgement is done, and the rest is reported."""
