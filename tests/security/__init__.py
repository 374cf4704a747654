"""Tests against secured servers, and what they share."""
