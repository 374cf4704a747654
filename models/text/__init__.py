"""Text to tokens, and tokens to the terms that the classifiers read."""
