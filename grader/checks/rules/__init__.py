"""The check kind `rules`: what the code may and must use, from its syntax alone."""
