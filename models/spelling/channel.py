"""The noisy channel: -log P(typed | meant), as an edit distance in which usual mistakes are cheap.

Costs are in nats, for words of the letters a to z. Leaving a letter out costs less than putting one in,
because there is one way to do the first and there are 26 to do the second.
"""

from itertools import permutations
from string import ascii_lowercase

import numpy as np

from models.arrays import Bytes, Singles
from models.kernels import inlined, kernel

LONGEST_WORD = 24
A = ord("a")
LETTERS = ascii_lowercase + " "  # a space stands for the word's edge
EDGE = LETTERS.index(" ")
VOWELS = "aeiouy"

SWAP = 3.5
WRONG_START = 2.5
SINGLED, DOUBLED = 1.5, 5.0
ANY_FOR_ANY, VOWEL_FOR_VOWEL, SOUND_ALIKE = 7.5, 6.5, 4.5
SOUNDS = (
    "ae",
    "ei",
    "iy",
    "cs",
    "ck",
    "kq",
    "cq",
    "sz",
    "gj",
    "mn",
    "dt",
    "fv",
    "bp",
    "st",
    "ct",
    "sx",
    "cx",
    "uw",
)
# The letter before, the letter, the letter after; its cost when left out, and when put in. Later rows win.
STRAYS = (
    (LETTERS, LETTERS, LETTERS, 3.5, 9.0),
    (LETTERS, VOWELS, LETTERS, 3.5, 7.5),
    (VOWELS, VOWELS, LETTERS, 2.0, 6.5),
    (LETTERS, VOWELS, VOWELS, 2.0, 7.5),
    (LETTERS, "e", " ", 2.0, 6.0),
    (LETTERS, "h", LETTERS, 1.5, 7.5),
    (VOWELS, "nrw", LETTERS, 4.0, 6.5),
    ("sx", "c", LETTERS, 3.0, 6.5),
    (LETTERS, "c", "kq", 3.0, 5.0),
    ("c", "k", LETTERS, 3.0, 5.0),
    (LETTERS, "dt", "cg", 3.0, 3.0),
    (LETTERS, "g", "hn", 1.5, 6.0),
    (LETTERS, "dgsy", " ", 6.5, 10.0),
)
CHEAPEST = 1.5


def _numbers(letters: str) -> list[int]:
    return [LETTERS.index(letter) for letter in letters]


def _substitution_costs() -> Singles:
    costs = np.full((EDGE, EDGE), ANY_FOR_ANY, np.float32)
    for groups, cost in (([VOWELS], VOWEL_FOR_VOWEL), (SOUNDS, SOUND_ALIKE)):
        for group in groups:
            for pair in permutations(_numbers(group), 2):
                costs[pair] = cost
    np.fill_diagonal(costs, 0)
    return costs


def _stray_costs() -> Singles:
    costs = np.empty((len(LETTERS),) * 3 + (2,), np.float32)
    for before, letter, after, left_out, put_in in STRAYS:
        costs[np.ix_(_numbers(before), _numbers(letter), _numbers(after))] = left_out, put_in
    costs[range(EDGE), range(EDGE)] = SINGLED, DOUBLED
    return costs


SUBSTITUTION, STRAY = _substitution_costs(), _stray_costs()
LEFT_OUT, PUT_IN = range(2)


def channel_scratch() -> Singles:
    return np.zeros((LONGEST_WORD + 2, LONGEST_WORD + 1), np.float32)


@kernel
def typing_cost(typed: Bytes, meant: Bytes, limit: float, costs: Singles) -> float:
    """Infinity once a whole row is past `limit`. `costs` is from `channel_scratch`."""
    put_in = LONGEST_WORD + 1  # the row that holds each typed letter's cost as an extra
    costs[0, 0] = 0.0 if typed[0] == meant[0] else WRONG_START
    for column in range(len(typed)):
        costs[put_in, column] = _stray_cost(typed, column, PUT_IN)
        costs[0, column + 1] = costs[0, column] + costs[put_in, column]
    for row in range(len(meant)):
        left_out = _stray_cost(meant, row, LEFT_OUT)
        cost = lowest = costs[row + 1, 0] = costs[row, 0] + left_out
        for column in range(len(typed)):
            replaced = costs[row, column] + SUBSTITUTION[typed[column] - A, meant[row] - A]
            cost = min(cost + costs[put_in, column], min(replaced, costs[row, column + 1] + left_out))
            if row and column and typed[column] == meant[row - 1] and typed[column - 1] == meant[row]:
                cost = min(cost, costs[row - 1, column - 1] + np.float32(SWAP))
            costs[row + 1, column + 1] = cost
            lowest = min(lowest, cost)
        if lowest > limit:
            return np.inf
    return float(costs[len(meant), len(typed)])


@inlined
def _stray_cost(word: Bytes, position: int, mistake: int) -> np.float32:
    before = word[position - 1] - A if position else EDGE
    after = word[position + 1] - A if position + 1 < len(word) else EDGE
    return np.float32(STRAY[before, word[position] - A, after, mistake])
