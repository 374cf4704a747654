"""Decides when a topic is worth a page, and delivers it."""
