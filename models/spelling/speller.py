"""A dictionary with its language model."""

import re
import zlib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from models.arrays import Bytes, Hashes, Indices
from models.encoding import decode
from models.ngrams.model import NgramModel
from models.spelling.candidates import MOST_WORDS, CandidateIndex, build_index
from models.spelling.channel import LONGEST_WORD
from models.spelling.search import Dictionary, search
from models.text.hash_table import build_table
from models.text.line_hashes import hash_lines
from models.text.tokens import Tokens

ENGLISH = Path(__file__).with_name("english.speller")
WORD_LIST = re.compile(rb"(?:[a-z]{1,%d}+\n)++" % LONGEST_WORD)
NARROW_TARGETS = 30_000  # Rarer words carry next to no weight in a classifier.


@dataclass(frozen=True, eq=False)
class Speller:
    """Leaves all its words alone, and corrects to the first `target_count`, commonest first."""

    letters: Bytes  # each word and a newline
    target_count: int
    language: NgramModel  # bigrams of those words, with one class

    def correct(self, tokens: Tokens, suspects: Indices, wide: bool = False) -> Indices:
        """The number of the word meant by each suspect token, or ABSENT. It depends on that post alone.

        A wide search also finds words that are several mistakes away, and is too slow for a stream.
        """
        return search(self._dictionary, self._wide if wide else self._narrow, tokens, suspects)

    def is_sound(self) -> bool:
        """Whether the kernels, which check no bounds, can rely on it."""
        return bool(
            self.letters.ndim == 1
            and WORD_LIST.fullmatch(self.letters.tobytes())
            and 0 < self.target_count <= min(len(self.hashes), MOST_WORDS)
            and self.language.is_sound(class_count=1)
            and self.language.order == 2
            and self.language.word_count >= len(self.hashes)
        )

    def word(self, number: int) -> str:
        start, end = self._dictionary.starts[number : number + 2]
        return self.letters[start : end - 1].tobytes().decode()

    @cached_property
    def hashes(self) -> Hashes:
        return hash_lines(self.letters.tobytes().decode())

    @cached_property
    def _dictionary(self) -> Dictionary:
        starts = np.append(0, np.flatnonzero(self.letters == ord("\n")) + 1).astype(np.int32)
        return Dictionary(self.letters, starts, build_table(self.hashes), self.language.table)

    @cached_property
    def _narrow(self) -> CandidateIndex:
        return self._index(min(self.target_count, NARROW_TARGETS), wide=False)

    @cached_property
    def _wide(self) -> CandidateIndex:
        return self._index(self.target_count, wide=True)

    def _index(self, words: int, wide: bool) -> CandidateIndex:
        return build_index(self._dictionary.letters, self._dictionary.starts[: words + 1], wide)


@cache
def english_speller() -> Speller:
    return decode(zlib.decompress(ENGLISH.read_bytes()), Speller)
