"""What each Unicode character folds to, and what sort of character it is.

Working that out for a million code points would take seconds at each start, so the table learns a character
when it first meets it.
"""

import threading
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from models.arrays import Bytes, Indices

# A byte's trait is its character's sort, plus the flags below. Sorts up to MARK make up words.
LETTER, DIGIT, MARK, UNSPACED, PICTURE, FLAG_HALF, FLAG_TAG, SIGN, JOINER, SPACE, NEWLINE, END = range(12)
SORT = 0x0F
CAPITAL = 0x10  # it was a capital before folding
FOLLOWER = 0x20  # not the first byte of its character

LENGTH_BITS = 6  # the longest folded form, of U+FDFA, has 33 bytes
CODE_POINTS = 0x110000

APOSTROPHES = "‘’ʼ´`′"
# Folding ™ would make `Acme™` one word, and İ would gain a combining dot.
OWN_FOLDS = {"™": "™", "℠": "℠", "İ": "i"} | dict.fromkeys(APOSTROPHES, "'")
PICTURES_AMONG_SIGNS = "↔◻◼◽◾⤴⤵〰〽"
UNSPACED_SCRIPTS = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
ZERO_WIDTH_JOINER = 0x200D
KEYCAP = 0x20E3
SKIN_TONES = range(0x1F3FB, 0x1F400)
VARIATION_SELECTORS = (range(0xFE00, 0xFE10), range(0xE0100, 0xE01F0))
FLAG_HALVES = range(0x1F1E6, 0x1F200)
FLAG_TAGS = range(0xE0020, 0xE0080)
EMOJI_BLOCKS = range(0x1F000, 0x1FB00)  # includes emoji newer than this Python


class CharacterTable(NamedTuple):
    entries: Indices  # [code points] offset << LENGTH_BITS | length in the pools; 0 until learnt
    folded: Bytes  # pool of folded UTF-8; an ASCII character sits at its own code
    traits: Bytes  # pool of those bytes' traits


class Characters:
    """Only ever adds to the table, an entry after its bytes, so kernels may read it meanwhile."""

    def __init__(self) -> None:
        # The system backs these with memory only where they are written.
        self.table = CharacterTable(
            np.zeros(CODE_POINTS, np.int32),
            np.zeros(5 * CODE_POINTS, np.uint8),
            np.zeros(5 * CODE_POINTS, np.uint8),
        )
        self._used = 0
        self._lock = threading.Lock()
        self.learn(range(128))

    def learn(self, code_points: Iterable[int]) -> None:
        with self._lock:
            for code_point in code_points:
                if not self.table.entries[code_point]:
                    folded, traits = _describe(chr(code_point))
                    start, self._used = self._used, self._used + len(folded)
                    self.table.folded[start : self._used] = folded
                    self.table.traits[start : self._used] = traits
                    self.table.entries[code_point] = start << LENGTH_BITS | len(folded)


def _describe(character: str) -> tuple[list[int], list[int]]:
    if _vanishes(character):
        return [], []
    plain = unicodedata.normalize("NFKC", character)
    capital = CAPITAL if plain.isupper() else 0
    folded: list[int] = []
    traits: list[int] = []
    for part in OWN_FOLDS.get(character) or unicodedata.normalize("NFKC", plain.casefold()):
        sort = _sort(part)
        encoded = {SPACE: " ", NEWLINE: "\n"}.get(sort, part).encode()
        folded += encoded
        traits += [sort | capital] + [sort | capital | FOLLOWER] * (len(encoded) - 1)
    return folded, traits


def _vanishes(character: str) -> bool:
    code = ord(character)
    if code == ZERO_WIDTH_JOINER or code in FLAG_TAGS:
        return False
    return (
        unicodedata.category(character) == "Cf"
        or code == KEYCAP
        or any(code in block for block in (SKIN_TONES, *VARIATION_SELECTORS))
    )


def _sort(character: str) -> int:
    code, category = ord(character), unicodedata.category(character)
    if character in "\n\r\u2028\u2029":
        return NEWLINE
    if code == ZERO_WIDTH_JOINER:
        return JOINER
    if code in FLAG_HALVES:
        return FLAG_HALF
    if code in FLAG_TAGS:
        return FLAG_TAG
    if character in "\ufffc\ufffd":  # what is left of an attachment or of a broken character
        return SPACE
    if code in EMOJI_BLOCKS or character in PICTURES_AMONG_SIGNS or (category == "So" and character != "°"):
        return PICTURE
    if category[0] == "L":
        return UNSPACED if unicodedata.name(character, "").startswith(UNSPACED_SCRIPTS) else LETTER
    return {"N": DIGIT, "M": MARK, "P": SIGN, "S": SIGN}.get(category[0], SPACE)


CHARACTERS = Characters()
