"""Finds the words that a misspelling might stand for, in a fixed number of look-ups.

A word is filed under its spelling, that spelling less any one letter (Garbe's symmetric deletion), and its
sound. Words that share a key are candidates for each other. A wide search adds the sound less any one part.
"""

from typing import NamedTuple

import numpy as np

from models.arrays import Bytes, Hashes, Indices
from models.kernels import inlined, kernel
from models.spelling.channel import LONGEST_WORD, A
from models.text.hash_table import GOLDEN_RATIO
from models.text.tokens import HASH_START, hash_step

MOST_KEYS = 2 * (LONGEST_WORD + 1)
# Below an entry's key come the word's number and then this bit, which is clear only for a whole sound.
NOT_BY_SOUND = np.uint64(1)
MOST_WORDS = 1 << 19
WORD_MASK = np.uint64(2 * MOST_WORDS - 1)
BUCKET_BITS = 17
BUCKET_SHIFT = np.uint64(64 - BUCKET_BITS)
SOUND_START = np.uint64(1)  # keeps sounds apart from spellings
C, D, E, F, G, H, I, O, P, S, T, W, Y = b"cdefghiopstwy"  # noqa: E741
PLAIN_SOUND = np.frombuffer(b"abkdafghagklmnapkrstavwsas", np.uint8)


class CandidateIndex(NamedTuple):
    wide: bool
    first_entry: Indices  # [buckets + 1] by a key's top bits
    entries: Hashes  # sorted, so under each key the commoner words come first


def build_index(letters: Bytes, starts: Indices, wide: bool) -> CandidateIndex:
    """Word `w` is `letters[starts[w] : starts[w + 1] - 1]`."""
    entries = np.empty(2 * int(starts[-1]) + MOST_KEYS, np.uint64)
    count = _file_words(letters, starts, wide, np.empty(LONGEST_WORD, np.uint8), entries)
    entries = np.sort(entries[:count])
    sizes = np.bincount((entries >> BUCKET_SHIFT).astype(np.int64), minlength=1 << BUCKET_BITS)
    return CandidateIndex(wide, np.append(0, sizes.cumsum()).astype(np.int32), entries)


@kernel
def _file_words(letters: Bytes, starts: Indices, wide: bool, sound: Bytes, entries: Hashes) -> int:
    count = 0
    for word in range(len(starts) - 1):
        for _ in range(
            write_keys(letters[starts[word] : starts[word + 1] - 1], wide, sound, entries[count:])
        ):
            entries[count] |= np.uint64(word << 1)
            count += 1
    return count


@kernel
def write_keys(word: Bytes, wide: bool, sound: Bytes, keys: Hashes) -> int:
    """Returns their number. `sound` is scratch."""
    count = 0
    for skipped in range(-1, len(word)):
        if skipped < 1 or word[skipped] != word[skipped - 1]:
            keys[count] = _key(word, len(word), skipped, HASH_START) | NOT_BY_SOUND
            count += 1
    length = _write_sound(word, sound)
    for skipped in range(-1, length if wide else 0):
        keys[count] = _key(sound, length, skipped, SOUND_START) | np.uint64(skipped >= 0)
        count += 1
    return count


@inlined
def _key(letters: Bytes, length: int, skipped: int, value: np.uint64) -> np.uint64:
    for position in range(length):
        if position != skipped:
            value = hash_step(value, letters[position])
    return value * GOLDEN_RATIO & ~WORD_MASK


@inlined
def _write_sound(word: Bytes, sound: Bytes) -> int:
    """The consonants, roughly as spoken: `physician` and `fisishun` both give `fsn`."""
    length = 0
    for position in range(len(word)):
        letter = word[position]
        following = word[position + 1] if position + 1 < len(word) else 0
        third = word[position + 2] if position + 2 < len(word) else 0
        silent = PLAIN_SOUND[letter - A] == A or letter in (H, W) or (letter == G and following == H)
        if (position and silent) or (letter == D and following == G):
            continue
        spoken = PLAIN_SOUND[letter - A]
        if (letter == C and following in (E, I, Y)) or (letter == T and following == I and third in (A, O)):
            spoken = S
        elif letter == P and following == H:
            spoken = F
        if not length or sound[length - 1] != spoken:
            sound[length] = spoken
            length += 1
    return length
