"""Filling a new or edited topic from the past."""
