"""One object for each learning management system, and what they share."""
