"""Decides which posts a model can read: by the tag, or else by adding up each word's evidence."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Bools, Bytes, Singles
from models.kernels import kernel
from models.language.tags import primary_language
from models.prefetch import AHEAD, prefetch
from models.text.characters import CAPITAL
from models.text.terms import REWRITTEN, UNKNOWN, UNRECOGNISED, Terms
from models.text.tokens import HASHTAG, WORD, Tokens, read_ahead

BY_TEXT, OWN, FOREIGN = range(3)
LEAST_EVIDENCE = -3.0  # a post below this is in another language
NAME_DISCOUNT = 0.25  # a capitalised word may be a name, which says little
FIRST_NON_LATIN = 0xCE  # the lead byte of Greek in UTF-8


@dataclass(frozen=True, eq=False)
class Language:
    """Evidence is about the log of how much likelier a word is in this language than in another."""

    tag: str  # empty when the training data's language is not known; then only the text decides
    by_word: Singles  # [words]
    by_script: Singles  # [256] for an unknown word, by its highest byte, which in UTF-8 tells the script

    def verdicts(self, langs: list[str] | None, posts: int) -> Bytes:
        if langs is None or not self.tag:
            return np.zeros(posts, np.uint8)
        verdict = {
            tag: {"": BY_TEXT, self.tag: OWN}.get(primary_language(tag), FOREIGN) for tag in set(langs)
        }
        return np.frombuffer(bytearray(map(verdict.__getitem__, langs)), np.uint8)

    def read(self, tokens: Tokens, terms: Terms, verdicts: Bytes, readable: Bools) -> tuple[int, int]:
        """Fills `readable`, and counts the words and unknown words of the posts that are."""
        return _read(tokens, terms, self.by_word, self.by_script, verdicts, readable)


@kernel
def _read(
    tokens: Tokens, terms: Terms, by_word: Singles, by_script: Singles, verdicts: Bytes, readable: Bools
) -> tuple[int, int]:
    text, _, starts, ends, _, kinds, _, traits = tokens
    first_term, ids, marks, sources = terms
    all_words = all_unknown = 0
    for post in range(len(readable)):
        evidence, words, unknown = 0.0, 0, 0
        for term in range(first_term[post], first_term[post + 1]):
            token = sources[term]
            is_word = kinds[token] == WORD
            words, unknown = words + is_word, unknown + (is_word & (marks[term] & UNRECOGNISED != 0))
            if verdicts[post] != BY_TEXT:
                continue
            prefetch(by_word, ids[min(term + AHEAD, len(ids) - 1)])
            read_ahead(tokens, token)
            if marks[term] & UNRECOGNISED or (ids[term] == UNKNOWN and kinds[token] == HASHTAG):
                script = 0
                for position in range(starts[token], ends[token]):
                    script = max(script, text[position])
                plain = is_word and not traits[starts[token]] & CAPITAL
                evidence += by_script[script] * (1.0 if plain or script >= FIRST_NON_LATIN else NAME_DISCOUNT)
            else:
                # Hashtags cross languages, and German `im` is not `I am`.
                evidence += by_word[ids[term]] * (is_word & (marks[term] & REWRITTEN == 0))
        readable[post] = evidence >= LEAST_EVIDENCE if verdicts[post] == BY_TEXT else verdicts[post] == OWN
        if readable[post]:
            all_words, all_unknown = all_words + words, all_unknown + unknown
    return all_words, all_unknown
