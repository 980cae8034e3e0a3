"""What people add to the results: scores, comments, and a look at similar work."""
