"""The shapes of answers that several routes give."""
