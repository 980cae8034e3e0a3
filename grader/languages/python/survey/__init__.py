"""What Python code uses and calls, told from its syntax alone."""
