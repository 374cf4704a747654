"""Readers of published sentiment lexicons."""
