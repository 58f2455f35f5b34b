"""The section `[recall]` of the user's settings."""

from porism.base.settings import Settings


class RecallSettings(Settings):
    background: bool = True
    """Let programs that stay open fetch the sentence model and make vectors without being asked."""
