"""Prose for exercises: a sentence for each fact that the kernel wrote down while it worked one."""
