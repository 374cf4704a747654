"""Labels become a better model: the worker, its gate and the registry."""
