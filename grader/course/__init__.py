"""The facts in a results folder: works, runs and decisions."""
