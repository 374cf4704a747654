"""Pure detectors over counts at any regular step. The alerter, backtests and benchmarks all run these."""
