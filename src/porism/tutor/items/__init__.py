"""Turns notes as people write them into statements, questions and an order of study."""
