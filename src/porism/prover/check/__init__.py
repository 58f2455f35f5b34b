"""`porism check`: referee a proof that the user wrote. The ways in are in `checking`."""
