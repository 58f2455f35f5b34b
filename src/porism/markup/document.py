"""What reading a paper gives."""

from dataclasses import dataclass, field

# Follows a statement whose end is known for certain. Markdown viewers do not show it.
END_OF_STATEMENT = "<!-- end of statement -->"


@dataclass(frozen=True)
class Document:
    """A paper as Markdown, and sentences for the user about what was lost on the way."""

    markdown: str
    warnings: list[str] = field(default_factory=list)
