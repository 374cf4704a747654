"""A topic's own reading of posts, in which a name such as "Killer Burger" carries no sentiment."""

from collections.abc import Sequence

import numpy as np

from consumers.formats.posts import Posts
from consumers.topics.matching import Matches
from consumers.topics.topic import Topic
from models.arrays import Bools, Bytes, Hashes
from models.model import Model
from models.text.scanner import tokenise
from models.text.tokens import EMOJI, Tokens


class NeutralWords:
    def __init__(self, topics: Sequence[Topic]) -> None:
        self._phrases = {
            place: phrases_of(topic.neutral_words)
            for place, topic in enumerate(topics)
            if topic.neutral_words
        }

    def label_matches(self, matches: Matches, labels: Bytes, posts: Posts, model: Model) -> Bytes:
        """Each match's label: its post's, or the post's read again without its topic's neutral words."""
        matched = labels[matches.posts]
        for topic, phrases in self._phrases.items():
            rows = np.flatnonzero(matches.topics == topic)
            if len(rows):
                own = posts.take(matches.posts[rows])
                tokens = tokenise(own.texts)
                matched[rows] = model.score(tokens, own.langs, muted=muted_tokens(tokens, phrases)).labels
        return matched


def phrases_of(neutral_words: Sequence[str]) -> list[Hashes]:
    """Each entry as a run of tokens, and also run together as in a hashtag."""
    spellings = {
        spelling for entry in neutral_words for spelling in (entry, "".join(filter(str.isalnum, entry)))
    }
    runs = (
        tokens.hashes[tokens.kinds <= EMOJI] for tokens in (tokenise([spelling]) for spelling in spellings)
    )
    return [run for run in runs if len(run)]


def muted_tokens(tokens: Tokens, phrases: Sequence[Hashes]) -> Bools:
    visible = np.flatnonzero(tokens.kinds <= EMOJI)
    hashes, posts = tokens.hashes[visible], np.searchsorted(tokens.first_token, visible, side="right")
    muted = np.zeros(len(tokens.kinds), np.bool_)
    for phrase in phrases:
        starts = np.flatnonzero(hashes[: max(len(hashes) - len(phrase) + 1, 0)] == phrase[0])
        runs = starts[:, None] + np.arange(len(phrase))
        whole = (hashes[runs] == phrase).all(axis=1) & (posts[runs[:, 0]] == posts[runs[:, -1]])
        muted[visible[runs[whole]]] = True
    return muted
