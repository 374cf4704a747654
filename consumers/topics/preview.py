"""What a rule would match among recent posts, and what it nearly matches."""

import sys
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from consumers.formats.posts import Posts
from consumers.insights.examples import newest_examples
from consumers.store.connection import Store
from consumers.store.examples import Example
from consumers.topics.index import TopicIndex
from consumers.topics.parser import parse_rule
from consumers.topics.rule import And, Or, Phrase, Rule, Word
from consumers.topics.topic import ALL, Topic
from models.labels import LABELS
from models.text.scanner import tokenise
from models.text.tokens import HANDLE, HASHTAG, Tokens

SIGNS = {HANDLE: "@", HASHTAG: "#"}
RECENT_POSTS = 5000
SHORTEST_TERM = 3
SUGGESTIONS = 8


class Preview(NamedTuple):
    searched: int
    matching: list[tuple[Example, int]]  # with their labels
    suggestions: list[tuple[str, int]]  # a handle or hashtag, and how many more posts have it


def preview_rule(store: Store, rule: str) -> Preview:
    terms = [term for term in _wanted_terms(parse_rule(rule)) if len(term) >= SHORTEST_TERM]
    recent = newest_examples(store, ALL.name, range(len(LABELS)), 0, sys.maxsize, RECENT_POSTS)
    index = TopicIndex([Topic("preview", rule, "user")])
    tokens, matching = _matching(index, [example for example, _ in recent])
    entities = np.flatnonzero(np.isin(tokens.kinds, list(SIGNS)))
    holders = np.searchsorted(tokens.first_token, entities, side="right") - 1
    missed = ~np.isin(holders, matching)
    near_misses = set()
    for post, token in zip(holders[missed].tolist(), entities[missed].tolist(), strict=True):
        spelling = tokens.text[tokens.starts[token] : tokens.ends[token]].tobytes()
        if any(term in spelling for term in terms):
            near_misses.add((post, SIGNS[tokens.kinds[token]] + spelling.decode(errors="replace")))
    counts = Counter(entity for _, entity in sorted(near_misses))
    # A post with only the entity may match, and these posts be left out by the rest of the rule.
    alone = [Example("", 0, entity, "", "", 0) for entity in counts]
    for place in _matching(index, alone)[1]:
        del counts[alone[place].text]
    return Preview(len(recent), [recent[post] for post in matching], counts.most_common(SUGGESTIONS))


def _matching(index: TopicIndex, examples: Sequence[Example]) -> tuple[Tokens, list[int]]:
    posts = Posts(
        ids=[example.id for example in examples],
        texts=[example.text for example in examples],
        times=np.zeros(len(examples), np.int64),
        langs=[example.lang for example in examples],
        authors=[example.author for example in examples],
        flags=np.array([example.flags for example in examples], np.uint8),
        records=np.arange(len(examples), dtype=np.int32),
        topics=[],
    )
    tokens = tokenise(posts.texts)
    return tokens, index.match(tokens, posts).posts.tolist()


def _wanted_terms(rule: Rule) -> list[bytes]:
    """The words that the rule asks for, with a phrase run together as in a hashtag."""
    match rule:
        case Word(text):
            return [text]
        case Phrase(words):
            return [b"".join(word.text for word in words)]
        case And(parts) | Or(parts):
            return [term for part in parts for term in _wanted_terms(part)]
    return []
