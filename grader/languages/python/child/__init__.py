"""The code inside a Python student's process. It needs only the standard library."""
