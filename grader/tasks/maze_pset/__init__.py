"""The check kinds of `maze-pset`: the factory, digging and the two solvers."""
