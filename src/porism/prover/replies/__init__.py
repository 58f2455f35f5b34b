"""Reading what models write: drafts, verdicts and findings."""
