"""Finding work that is alike, and showing it side by side."""
