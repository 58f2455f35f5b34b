"""From a statement's text to every claim that it can be read as."""
