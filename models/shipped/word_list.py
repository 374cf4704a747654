"""Which words get an induced value, and which of them are names."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from models.spelling.build import counts_in_print
from models.spelling.speller import english_speller
from models.training.misspellings import rare_misspellings
from models.training.survey import count_spellings

COMMONEST_IN_PRINT = 30_000
LEAST_IN_POSTS = 3  # occurrences; one is enough for a word that is also in print
LATIN_WORD = re.compile(r"[a-zà-ÿ]+")
MID_SENTENCE_WORD = re.compile(r"(?<=[a-z,] )[A-Za-z][a-z]+")


def broad_word_list(texts: Sequence[str]) -> list[str]:
    """The words of posts and of print, commonest first. Typos are left to the speller."""
    in_posts, in_print = count_spellings(texts).words, counts_in_print()
    printed = dict(in_print.most_common(COMMONEST_IN_PRINT))
    slips = rare_misspellings(in_posts, english_speller(), printed)
    posted = [word for word, count in in_posts.most_common() if count >= LEAST_IN_POSTS or word in in_print]
    return [
        word
        for word in dict.fromkeys([*posted, *printed])
        if LATIN_WORD.fullmatch(word) and word not in slips
    ]


def name_shares(texts: Iterable[str]) -> dict[str, float]:
    """How often each word has a capital in mid-sentence, from 0 to nearly 1."""
    counts = Counter(word for text in texts for word in MID_SENTENCE_WORD.findall(text))
    return {
        word.lower(): count / (count + counts[word.lower()] + 1)
        for word, count in counts.items()
        if word.istitle()
    }
