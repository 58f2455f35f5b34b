"""LoopX keeps goals, todos, gates and quota. This package does one of its turns, and checks what a turn claims."""
