"""Bluesky and X, read as they happen."""
