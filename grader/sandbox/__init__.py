"""Starts confined processes by a policy, and takes only plain data from them."""
