"""What runs inside the guarded process.

It may run on the user's own Python, so it keeps to Python 3.10, imports nothing from Porism, and uses relative imports.
"""
