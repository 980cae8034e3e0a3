"""Submission -> stored result."""
