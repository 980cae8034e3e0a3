"""Nothing: a rule runs none of the student's code."""
