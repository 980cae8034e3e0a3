"""The nouns that every stage shares. Nothing here knows of mazes."""
