"""Learns from the training texts what speaks for and against their language."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from models.arrays import Bools, Doubles
from models.language.detection import FIRST_NON_LATIN, Language
from models.text.vocabulary import Vocabulary

LEAST_COVERAGE = 0.15  # of the running words, for a list to name the language
LEAST_LISTED = 3  # different words of that list: `yo` or `die` alone shows nothing
FEW_WORDS = 500  # texts with fewer different words may be in a listed language without showing it
# Assumed frequencies of a word in other languages' posts: one on their lists, and any other.
LISTED_FREQUENCY, STRAY_FREQUENCY = 2e-3, 2e-6
BORROWED_SHARE = 0.03  # other languages use a word this often, relative to its own
STRONGEST = 3.5
UNKNOWN_IN_OTHERS = 0.6  # the share of another language's words that are unknown
UNKNOWN_DISCOUNT = 0.4  # unknown words come in runs: names, slang, typing errors
OWN_SCRIPT_SHARE = 0.01
ACCENTED, SYLLABLE, OTHER_SCRIPT = -2.5, -2.0, -4.0
FIRST_ACCENTED = 0xC3
CHARACTER_A_WORD = (0xE0, *range(0xE3, 0xEA))  # lead bytes of Thai, kana and Han


@cache
def common_words() -> dict[str, list[str]]:
    lists = tomllib.loads(Path(__file__).with_name("common_words.toml").read_text(encoding="utf-8"))
    return {tag: words.split() for tag, words in lists.items()}


def guess_language(counts: Mapping[str, int]) -> str:
    """The language whose common words cover most of the texts, or "" if none covers much."""
    covered = {tag: sum(counts.get(word, 0) for word in set(words)) for tag, words in common_words().items()}
    best = max(covered, key=covered.__getitem__)
    is_common = covered[best] > LEAST_COVERAGE * sum(counts.values())
    return best if is_common and len(counts.keys() & set(common_words()[best])) >= LEAST_LISTED else ""


def learn_language(tag: str, vocabulary: Vocabulary, counts: Mapping[str, int]) -> Language:
    """`counts` are of the words in the training texts."""
    total = max(sum(counts.values()), 1)
    frequency = np.array([counts.get(word, 0) for word in vocabulary.words]) / total
    scripts = np.array([max(word.encode()) if word[0].isalpha() else 0 for word in vocabulary.words])
    shares = np.bincount(scripts, frequency, minlength=256).astype(np.float64)
    by_script, is_foreign = _script_evidence(counts, shares)

    elsewhere = BORROWED_SHARE * frequency + STRAY_FREQUENCY
    own = vocabulary.ids(common_words().get(tag, ()))
    others = vocabulary.ids(word for other, words in common_words().items() if other != tag for word in words)
    elsewhere[others[others >= 0]] += LISTED_FREQUENCY
    frequency[own[own >= 0]] += LISTED_FREQUENCY
    by_word = np.clip(np.log((frequency + STRAY_FREQUENCY / 2) / elsewhere), -STRONGEST, STRONGEST)
    if not tag and len(counts) < FEW_WORDS:
        by_word[:], by_script[~is_foreign] = 0, 0
    # A stray word in the training data doesn't make its script readable. `café` is another matter.
    in_other_script = is_foreign[scripts] & (scripts >= FIRST_NON_LATIN)
    by_word[in_other_script] = by_script[scripts[in_other_script]]
    return Language(tag, by_word.astype(np.float32), by_script.astype(np.float32))


def _script_evidence(counts: Mapping[str, int], shares: Doubles) -> tuple[Doubles, Bools]:
    # Good-Turing: new words turn up as often as words seen once did. To a tiny model they mean nothing.
    unknown_share = (sum(count == 1 for count in counts.values()) + 1) / (sum(counts.values()) + 1)
    evidence = np.full(256, UNKNOWN_DISCOUNT * min(np.log(unknown_share / UNKNOWN_IN_OTHERS), 0.0))
    if_foreign = np.full(256, OTHER_SCRIPT)
    if_foreign[FIRST_ACCENTED:FIRST_NON_LATIN] = ACCENTED
    if_foreign[list(CHARACTER_A_WORD)] = SYLLABLE
    is_foreign = shares < OWN_SCRIPT_SHARE
    is_foreign[:FIRST_ACCENTED] = False
    return np.where(is_foreign, if_foreign, evidence), is_foreign
