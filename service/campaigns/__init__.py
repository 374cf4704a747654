"""Campaigns: what they are, and what the counts say of them."""
