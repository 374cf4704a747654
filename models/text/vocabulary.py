"""The words that a model knows, and the tables through which kernels find them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from models.arrays import Bytes, Hashes, Indices
from models.spelling.speller import Speller
from models.text.grammar import ENDS_PATTERN, ROLES, Grammar
from models.text.hash_table import ABSENT, build_table, find_all
from models.text.hashtags import piece_filter
from models.text.line_hashes import hash_lines
from models.text.terms import PLACEHOLDERS, UNKNOWN


class RewriteTable(NamedTuple):
    """Sorted by the pattern's last word, then longest first."""

    first_rule: Indices  # [words + 1] the rules whose pattern ends in each word
    patterns: Indices  # [rules, longest + 1] from the last word backwards, then ABSENT
    replacements: Indices  # [rules, longest + 1] then ABSENT


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A word's id is its position. Commoner words come first, which settles ambiguous spellings."""

    spellings: str  # each word and a newline
    grammar: Grammar
    speller: Speller | None = None  # for the words that are not here

    @classmethod
    def of(cls, words: Iterable[str], grammar: Grammar, speller: Speller | None = None) -> Vocabulary:
        distinct = dict.fromkeys([*PLACEHOLDERS, *words, *grammar.words()])
        return cls("\n".join(distinct) + "\n", grammar, speller)

    def __len__(self) -> int:
        return len(self.hashes)

    @cached_property
    def words(self) -> list[str]:
        return self.spellings.split("\n")[:-1]

    @cached_property
    def hashes(self) -> Hashes:
        return hash_lines(self.spellings)

    @cached_property
    def slots(self) -> Hashes:
        return build_table(self.hashes)

    @cached_property
    def pieces(self) -> Bytes:
        return piece_filter(self.spellings)

    def ids(self, words: Iterable[str]) -> Indices:
        """ABSENT for a word that is not here."""
        return find_all(self.slots, hash_lines("".join(f"{word}\n" for word in words)))

    @cached_property
    def has_wildcards(self) -> bool:
        return any(before[-1:].isalnum() for before in self.spellings.split("*\n")[:-1])

    @cached_property
    def corrections(self) -> Indices:
        """The id of each word that the speller can correct to, and UNKNOWN last, for ABSENT to index."""
        targets = self.speller.hashes[: self.speller.target_count] if self.speller else self.hashes[:0]
        ids: Indices = np.maximum(np.append(find_all(self.slots, targets), ABSENT), UNKNOWN).astype(np.int32)
        return ids

    @cached_property
    def roles(self) -> Bytes:
        roles = np.zeros(len(self), np.uint8)
        for role, words in self.grammar.roles.items():
            roles[self.ids(words)] |= ROLES[role]
        roles[self.rewrites.patterns[:, 0]] |= ENDS_PATTERN
        return roles

    @cached_property
    def rewrites(self) -> RewriteTable:
        patterns = self._padded_ids([rewrite.pattern[::-1] for rewrite in self.grammar.rewrites])
        replacements = self._padded_ids([rewrite.replacement for rewrite in self.grammar.rewrites])
        order = np.lexsort(((patterns == ABSENT).sum(axis=1), patterns[:, 0]))
        first_rule = np.searchsorted(patterns[order, 0], np.arange(len(self) + 1)).astype(np.int32)
        return RewriteTable(first_rule, patterns[order], replacements[order])

    def _padded_ids(self, phrases: list[tuple[str, ...]]) -> Indices:
        lengths = np.array([len(phrase) for phrase in phrases], np.int32)
        rows = np.full((len(phrases), lengths.max(initial=1) + 1), ABSENT, np.int32)
        rows[np.arange(rows.shape[1]) < lengths[:, None]] = self.ids(w for phrase in phrases for w in phrase)
        return rows
