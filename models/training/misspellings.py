"""Keeps rare misspellings out of a vocabulary, so that they share the right word's weights."""

from collections.abc import Container, Mapping

from models.spelling.speller import Speller
from models.text.hash_table import ABSENT
from models.text.scanner import tokenise

ENOUGH_TO_LEARN = 5  # occurrences; a commoner spelling earns weights of its own


def rare_misspellings(counts: Mapping[str, int], speller: Speller, known: Container[str]) -> set[str]:
    """Those whose correction is among the counted or the `known` words."""
    rare = [
        word
        for word, count in counts.items()
        if count < ENOUGH_TO_LEARN and word.isascii() and word.isalpha()
    ]
    tokens = tokenise(rare)
    corrected = zip(rare, speller.correct(tokens, tokens.first_token[:-1]).tolist(), strict=True)
    meant = {word: speller.word(number) for word, number in corrected if number != ABSENT}
    return {word for word, right in meant.items() if right in counts or right in known}
