"""The check kind `program`: work that reads input and prints, run once for each case."""
