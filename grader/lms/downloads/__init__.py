"""Folder or zip -> Submission."""
