"""The code inside the student's process. It imports only the standard library."""
