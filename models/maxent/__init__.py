"""Maximum entropy classifiers, fitted by generalised iterative scaling."""
