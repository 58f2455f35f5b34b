"""Reading and writing Markdown and LaTeX."""
