"""The code that confines a child from inside. It needs only the standard library."""
