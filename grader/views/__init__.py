"""Stored results -> tables, pages and files for other programs."""
