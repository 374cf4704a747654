"""Compiles lexicons into one table by word id, with their entries spelt as the normaliser would."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from models.features.space import LexiconTable
from models.lexicons.lexicon import Lexicon, Values
from models.text.elongation import shortened
from models.text.grammar import Grammar, Rewrite
from models.text.normaliser import normalised_words
from models.text.scanner import tokenise
from models.text.terms import PLACEHOLDERS
from models.text.vocabulary import Vocabulary

LONGEST_PHRASE = 8  # terms
NO_LEXICON = LexiconTable((), np.zeros(1, np.int32), np.zeros(0, np.int32), np.zeros(0, np.float32))


def respell(lexicon: Lexicon, grammar: Grammar) -> tuple[Lexicon, list[Rewrite]]:
    """The lexicon by term, and the rewrites that make one term of each of its phrases."""
    entries = list(lexicon.words)
    tokens = tokenise(entries)
    spellings = [shortened(tokens.spelling(token)) for token in range(len(tokens.kinds))]
    parts = [spellings[first:last] for first, last in pairwise(tokens.first_token.tolist())]
    words: dict[str, Values] = {}
    phrases = []
    for entry, own in zip(entries, parts, strict=True):
        if len(own) == 1 and (own[0] == entry or own[0] not in words):
            words[own[0]] = lexicon.words[entry]
        elif _is_phrase(own):
            phrases.append(entry)
    rewrites = []
    for entry, read in zip(
        phrases, normalised_words(phrases, Vocabulary.of(spellings, grammar)), strict=True
    ):
        terms = tuple(word.term for word in read)
        if len(terms) <= LONGEST_PHRASE and not set(terms) & set(PLACEHOLDERS):
            words[" ".join(terms)] = lexicon.words[entry]
            rewrites += [Rewrite(terms, (" ".join(terms),))] * (len(terms) > 1)
    return replace(lexicon, words=words), rewrites


def extend_table(table: LexiconTable, lexicons: Sequence[Lexicon], vocabulary: Vocabulary) -> LexiconTable:
    """`table` with more columns, over a vocabulary that begins with its own."""
    names = list(table.names)
    words = [np.repeat(np.arange(len(table.first_entry) - 1), np.diff(table.first_entry))]
    columns, values = [table.columns], [table.values]
    for lexicon in lexicons:
        by_category: dict[str, dict[int, float]] = {}
        for word in range(len(PLACEHOLDERS), len(vocabulary)):
            for category, value in lexicon.values(vocabulary.words[word]).items():
                if value > 0:
                    by_category.setdefault(category, {})[word] = value
        for category, found in sorted(by_category.items()):
            column = np.array(list(found.values()))
            words.append(np.array(list(found)))
            columns.append(np.full(len(found), len(names), np.int32))
            values.append(np.maximum(column / column.mean(), 1e-9).astype(np.float32))
            names.append(f"{lexicon.name}:{category}")
    owners = np.concatenate(words)
    order = np.argsort(owners, kind="stable")
    first_entry = np.searchsorted(owners[order], np.arange(len(vocabulary) + 1)).astype(np.int32)
    return LexiconTable(
        tuple(names), first_entry, np.concatenate(columns)[order], np.concatenate(values)[order]
    )


def _is_phrase(parts: list[str]) -> bool:
    """Words, perhaps with hyphens and apostrophes. A face such as `8)` would also match `(page 8)`."""
    return sum(part.isalnum() for part in parts) > 1 and all(part.isalnum() or part in "-'" for part in parts)
