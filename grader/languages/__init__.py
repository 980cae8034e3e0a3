"""Finding the work in a language, loading it in the sandbox and describing its faults."""
