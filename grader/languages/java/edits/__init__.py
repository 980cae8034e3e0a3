"""The small edits of Java. They come from general rules, never from a solution."""
