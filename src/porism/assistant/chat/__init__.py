"""A conversation about a vault. `porism.assistant.chat.session.Chat` is the entry."""
