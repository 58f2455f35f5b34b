"""Putting a draft before the referees, and weighing what they say."""
