"""Runs student code in a confined subprocess and takes only plain data from it."""
