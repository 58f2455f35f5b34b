"""A position in a formula's tokens."""

from dataclasses import replace

from porism.exact.claims.language import Unreadable, ambiguous, unread
from porism.exact.reading.tokens import Token, written

END = Token("end", "")


class Cursor:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = list(tokens)
        self.at = 0

    def peek(self, ahead: int = 0) -> Token:
        place = self.at + ahead
        return self.tokens[place] if 0 <= place < len(self.tokens) else END

    def take(self) -> Token:
        if (token := self.peek()) is END:
            raise self.stuck()
        self.at += 1
        return token

    def sees(self, *texts: str) -> bool:
        """Whether the next tokens are exactly these."""
        return all(self.peek(ahead).text == text for ahead, text in enumerate(texts))

    def accept(self, *texts: str) -> bool:
        if found := self.sees(*texts):
            self.at += len(texts)
        return found

    def expect(self, *texts: str) -> None:
        if not self.accept(*texts):
            raise self.stuck()

    def split_digit(self) -> None:
        """Make the next number's first digit a token, as LaTeX does in `\\frac12`."""
        token = self.peek()
        if token.kind == "number" and len(token.text) > 1 and token.text.isdigit():
            halves = [replace(token, text=token.text[0]), replace(token, text=token.text[1:], spaced=False)]
            self.tokens[self.at : self.at + 1] = halves

    def stuck(self) -> Unreadable:
        return unread(written(self.tokens[max(self.at - 8, 0) : self.at + 8]))

    def unclear(self, start: int) -> Unreadable:
        """The error for an ambiguity that began at `start` and shows at the next token."""
        return ambiguous(written(self.tokens[max(start, self.at - 15, 0) : self.at + 1]))
