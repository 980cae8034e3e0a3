"""The small edits of Python. They come from general rules, never from a solution."""
