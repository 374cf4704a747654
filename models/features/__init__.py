"""Terms to the numbers that both classifiers weigh."""
