"""Submission -> the classes and functions to grade, found without running anything."""
