"""The check kind `pytest`: the instructor's own tests, run beside the student's code."""
