"""The maze assignments: referees like any plugin's, and their mazes."""
