"""The Redis store: the one place that knows key names, with a module for each concern."""
