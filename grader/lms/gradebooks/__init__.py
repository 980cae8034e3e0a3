"""Rosters and LMS gradebooks: who is who, and filling in the scores."""
