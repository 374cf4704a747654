"""Picks the word w that maximises P(w | word before) × P(word after | w) × P(typed | w).

Its rival is that the typed word is just what was meant: a name or a coinage that no dictionary has.
"""

from typing import NamedTuple

import numpy as np

from models.arrays import Bytes, Hashes, Indices, Singles
from models.kernels import inlined, kernel
from models.ngrams.keys import WORD_BITS
from models.ngrams.model import BackoffTable, add_log_probability
from models.prefetch import prefetch
from models.spelling.candidates import BUCKET_SHIFT, MOST_KEYS, WORD_MASK, CandidateIndex, write_keys
from models.spelling.channel import CHEAPEST, LONGEST_WORD, channel_scratch, typing_cost
from models.spelling.eligibility import is_doubtful, is_plain_word
from models.text.hash_table import ABSENT, find
from models.text.tokens import Tokens

# -log P(a new word with this spelling), in nats.
NEW_WORD_PER_LETTER = 2.8
SAME_SOUND_SHARE = 0.75  # of the channel's cost, where the mistakes leave the sound as it was
PRIOR_WEIGHT = 0.85  # rare words are misspelt more often
DOUBT = 6.0  # how much likelier a doubtful word is to be meant as typed
CONTEXT_LIMIT = 3.0  # the most that the neighbours can add to a log probability, or take from it

# A narrow search is for scoring, where these bound a post's cost whatever it holds.
NARROW_SEARCHES_PER_POST = 3
NARROW_WORDS_PER_KEY, WIDE_WORDS_PER_KEY = 3, 60


class Dictionary(NamedTuple):
    letters: Bytes  # word `w` is `letters[starts[w] : starts[w + 1] - 1]`
    starts: Indices
    slots: Hashes  # finds a word by its token's hash
    language: BackoffTable  # bigrams, with one class


class Scratch(NamedTuple):
    keys: Hashes
    sound: Bytes
    candidates: Indices
    costs: Singles
    log_probability: Singles  # [1, 1]


def search(dictionary: Dictionary, index: CandidateIndex, tokens: Tokens, suspects: Indices) -> Indices:
    """For each suspect, a token number in rising order, the dictionary's word that was meant, or ABSENT."""
    scratch = Scratch(
        np.empty(MOST_KEYS, np.uint64),
        np.empty(LONGEST_WORD, np.uint8),
        np.empty(MOST_KEYS * WIDE_WORDS_PER_KEY, np.int32),
        channel_scratch(),
        np.empty((1, 1), np.float32),
    )
    meant = np.full(len(suspects), ABSENT, np.int32)
    _search(dictionary, index, tokens, suspects, scratch, meant)
    return meant


@kernel
def _search(
    dictionary: Dictionary,
    index: CandidateIndex,
    tokens: Tokens,
    suspects: Indices,
    scratch: Scratch,
    meant: Indices,
) -> None:
    post, searches = 0, 0
    for number in range(len(suspects)):
        token = suspects[number]
        _fetch_coming(tokens, suspects, number)
        while token >= tokens.first_token[post + 1]:
            post, searches = post + 1, 0
        first, last = tokens.first_token[post], tokens.first_token[post + 1]
        if searches >= NARROW_SEARCHES_PER_POST and not index.wide:
            continue
        if (
            not is_plain_word(tokens, token, first, last)
            or find(dictionary.slots, tokens.hashes[token]) != ABSENT
        ):
            continue
        searches += 1
        typed = tokens.text[tokens.starts[token] : tokens.ends[token]]
        count = _gather(index, typed, scratch)
        if count:
            before = find(dictionary.slots, tokens.hashes[token - 1]) if token > first else ABSENT
            after = find(dictionary.slots, tokens.hashes[token + 1]) if token + 1 < last else ABSENT
            doubt = DOUBT if is_doubtful(tokens, token, last) else 0.0
            as_typed = doubt - NEW_WORD_PER_LETTER * len(typed)
            meant[number] = _choose(dictionary, typed, count, before, after, as_typed, scratch)


@inlined
def _fetch_coming(tokens: Tokens, suspects: Indices, number: int) -> None:
    """Suspects lie too far apart to be in the cache. First ask for a token, and then for its letters."""
    near, far = suspects[min(number + 2, len(suspects) - 1)], suspects[min(number + 4, len(suspects) - 1)]
    prefetch(tokens.starts, far)
    prefetch(tokens.ends, far)
    prefetch(tokens.hashes, far)
    prefetch(tokens.kinds, far)
    prefetch(tokens.gaps, far)
    prefetch(tokens.text, tokens.starts[near])
    prefetch(tokens.traits, tokens.starts[near])


@inlined
def _gather(index: CandidateIndex, typed: Bytes, scratch: Scratch) -> int:
    """Lists the commonest words under each of the typed word's keys, in order, and returns their number."""
    count, candidates = 0, scratch.candidates
    keys = scratch.keys[: write_keys(typed, index.wide, scratch.sound, scratch.keys)]
    for key in keys:
        prefetch(index.entries, index.first_entry[key >> BUCKET_SHIFT])
    for key in keys:
        bucket = np.int64(key >> BUCKET_SHIFT)
        room = WIDE_WORDS_PER_KEY if index.wide else NARROW_WORDS_PER_KEY
        for entry in range(index.first_entry[bucket], index.first_entry[bucket + 1]):
            if room and index.entries[entry] ^ key <= WORD_MASK:
                word, place = np.int32((index.entries[entry] | key) & WORD_MASK), count
                while place and candidates[place - 1] > word:
                    candidates[place], place = candidates[place - 1], place - 1
                candidates[place], count, room = word, count + 1, room - 1
    return count


@kernel
def _choose(
    dictionary: Dictionary, typed: Bytes, count: int, before: int, after: int, best: float, scratch: Scratch
) -> int:
    """The candidate whose log probability is highest, and above `best`."""
    letters, starts, _, language = dictionary
    chosen = previous = ABSENT
    for candidate in scratch.candidates[:count]:
        word, share = candidate >> 1, 1.0 if candidate & 1 else SAME_SOUND_SHARE
        prior = language.log_probabilities[word, 0] * PRIOR_WEIGHT
        affordable = prior + CONTEXT_LIMIT - best
        if affordable < CHEAPEST * SAME_SOUND_SHARE:  # The rest are rarer still.
            break
        if word != previous:
            meant = letters[starts[word] : starts[word + 1] - 1]
            cost = share * typing_cost(typed, meant, affordable / share, scratch.costs)
            if cost < affordable:
                lift = _lift(language, before, word, scratch.log_probability)
                lift += _lift(language, word, after, scratch.log_probability)
                score = prior + min(max(lift, -CONTEXT_LIMIT), CONTEXT_LIMIT) - cost
                if score > best:
                    chosen, best = word, score
        previous = word
    return chosen


@kernel
def _lift(language: BackoffTable, first: int, second: int, result: Singles) -> float:
    """log P(second | first) / P(second)"""
    if first == ABSENT or second == ABSENT:
        return 0.0
    result[0, 0] = -language.log_probabilities[second, 0]
    add_log_probability(language, (first + 1) << WORD_BITS | second + 1, result, 0)
    return float(result[0, 0])
