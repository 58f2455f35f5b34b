"""The solution for reading and printing: LaTeX, and one self-contained HTML file."""
