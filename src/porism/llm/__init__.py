"""The model gateway, the one agent loop, the journal and the budget."""
