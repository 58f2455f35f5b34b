"""Workers on other machines. The journal and the budget stay with the coordinator; Postgres carries the post."""
