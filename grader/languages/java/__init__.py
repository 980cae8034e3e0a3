"""Java. Our own part of it is shipped as source, and compiled on first use."""
