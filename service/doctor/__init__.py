"""`doctor`: checks that change nothing, and say what to fix."""
