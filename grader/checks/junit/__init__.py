"""The check kind `junit`: the instructor's own tests, run beside the student's Java."""
