"""Tells whether a post is in the language that a model reads."""
