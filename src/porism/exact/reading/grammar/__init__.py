"""The sentence grammar, in English and Chinese: from text to every reading of it."""
