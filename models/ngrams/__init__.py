"""Smoothed n-gram language models, one per class, over word numbers."""
