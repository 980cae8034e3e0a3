"""The pages on which people mark by hand."""
