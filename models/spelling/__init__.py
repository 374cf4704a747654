"""Noisy-channel spelling correction."""
