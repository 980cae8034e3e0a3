"""The built-in kinds of check. They import only from `grader.api`, as any plugin would."""
