"""How much of a count to hold back for the unseen, judged from the counts of counts.

Each function takes one class's counts of the n-grams of one length.
"""

import numpy as np

from models.arrays import Doubles

KATZ_RELIABLE = 5  # counts above this are left alone
# For samples too small to have the counts of counts that an estimate needs.
SMALL_SAMPLE_DISCOUNT = 0.5


def absolute_discount(counts: Doubles) -> float:
    """Ney, Essen and Kneser's estimate, n₁ / (n₁ + 2 n₂)."""
    once, twice = np.count_nonzero(counts == 1), np.count_nonzero(counts == 2)
    return float(once / (once + 2 * twice)) if once and twice else SMALL_SAMPLE_DISCOUNT


def katz_counts(counts: Doubles) -> Doubles:
    """Katz (1987): Good-Turing for small counts, scaled so that they alone give up the unseen mass."""
    whole = np.minimum(np.ceil(counts), KATZ_RELIABLE + 2).astype(np.int64)
    frequency = np.bincount(whole, minlength=KATZ_RELIABLE + 3)
    small = np.arange(1, KATZ_RELIABLE + 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        turing = (small + 1) * frequency[small + 1] / (small * frequency[small])
        reliable = (KATZ_RELIABLE + 1) * frequency[KATZ_RELIABLE + 1] / frequency[1]
        estimate = (turing - reliable) / (1 - reliable)
    factors = np.ones(len(frequency))
    factors[small] = np.where((estimate > 0) & (estimate < 1), estimate, 1 - SMALL_SAMPLE_DISCOUNT / small)
    return np.asarray(counts * factors[whole])


def good_turing_counts(counts: Doubles) -> Doubles:
    """Gale and Sampson's Simple Good-Turing: Turing's estimate while it differs from a fitted line's."""
    seen = counts > 0
    values, rows, frequency = np.unique(np.ceil(counts[seen]), return_inverse=True, return_counts=True)
    if len(values) < 2 or values[0] != 1:
        return np.asarray(counts * (1 - SMALL_SAMPLE_DISCOUNT / np.maximum(counts, 1)))
    neighbours = np.concatenate([[0], values, [2 * values[-1] - values[-2]]])
    density = 2 * frequency / (neighbours[2:] - neighbours[:-2])
    slope = np.polyfit(np.log(values), np.log(density), 1)[0]
    adjusted = (values + 1) * (1 + 1 / values) ** slope
    for index in range(len(values) - 1):
        growth = frequency[index + 1] / frequency[index]
        turing = (values[index] + 1) * growth
        deviation = (values[index] + 1) * np.sqrt(growth / frequency[index] * (1 + growth))
        if values[index + 1] != values[index] + 1 or abs(turing - adjusted[index]) <= 1.96 * deviation:
            break
        adjusted[index] = turing
    adjusted *= (values @ frequency - frequency[0]) / (adjusted @ frequency)
    result = counts.copy()
    result[seen] *= (adjusted / values)[rows]
    return result
