"""The words, phrases and hashtags that set a range's posts apart from the time before. All approximate."""

import math
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

from consumers.buckets import HOUR
from consumers.insights.examples import Folded, fold, typical_examples
from consumers.store.connection import Store
from models.labels import NEUTRAL, SENTIMENTS
from models.model import Model
from models.text.scanner import tokenise
from models.text.tokens import CASHTAG, EMOJI, HASHTAG, WORD

STOP_WORDS = frozenset(files("consumers.insights").joinpath("stop_words.txt").read_text("utf-8").split())
# These begin a phrase, so that "not happy" isn't shown as "happy". The `t` is that of "isn't".
NEGATORS = {"no": "no", "never": "never"} | dict.fromkeys(
    ["not", "t", "cannot", "cant", "dont", "wont"], "not"
)
SIGNS = {WORD: "", HASHTAG: "#", CASHTAG: "$", EMOJI: ""}
SAMPLE_POSTS = 600
FEWEST_TO_COMPARE_WITH = 50
LOOK_BACKS = (1, 6, 36, 216)  # times the range's length, tried until enough posts are found
LEAST_Z = 2.4
CANDIDATES = 80
# A phrase stands in for its words when it accounts for this share of each, in at least so many texts.
PHRASE_SHARE, PHRASE_TEXTS = 0.7, 3


class Driver(NamedTuple):
    term: str
    share: float  # of the range's posts with the label
    share_before: float  # of the posts that they were compared with
    against_other_labels: bool = False  # the time before had too few posts with the label


def read_drivers(
    store: Store,
    model: Model,
    topic: str,
    label: int,
    start: int,
    end: int,
    before: tuple[int, int] | None = None,
    limit: int = 10,
) -> list[Driver]:
    """Strongest first. `before` by default precedes the range, and is longer if the topic is quiet."""

    def sample(label: int, span: tuple[int, int]) -> list[Folded]:
        return fold([(post, label) for post in typical_examples(store, topic, label, *span, SAMPLE_POSTS)])

    length = max(end - start, HOUR)
    spans = [before] if before else [(max(start - length * times, 0), start) for times in LOOK_BACKS]
    for span in spans:
        reference = sample(label, span)
        if not (too_few := sum(post.repeats for post in reference) < FEWEST_TO_COMPARE_WITH):
            break
    if too_few:
        others = set(range(len(SENTIMENTS))) - {label}
        reference += [post for other in others for post in sample(other, (min(spans[0][0], start), end))]
    drivers = distinguishing_terms(sample(label, (start, end)), reference, model, limit)
    return [driver._replace(against_other_labels=too_few) for driver in drivers]


def terms_of(texts: list[str]) -> list[set[str]]:
    """Each text's words, hashtags, cashtags and emoji, and its pairs of neighbouring words."""
    tokens = tokenise(texts)
    text = tokens.text.tobytes()
    spans = zip(tokens.starts.tolist(), tokens.ends.tolist(), tokens.kinds.tolist(), strict=True)
    spelt = [(text[start:end].decode(errors="replace"), kind) for start, end, kind in spans]
    found = []
    for first, last in pairwise(tokens.first_token.tolist()):
        own = spelt[first:last]
        terms = [_term(token, kind) for token, kind in own]
        words = [
            NEGATORS.get(token, term) if kind == WORD else ""
            for term, (token, kind) in zip(terms, own, strict=True)
        ]
        pairs = ((left, right) for left, right in pairwise(words) if left and right not in NEGATORS and right)
        found.append({*filter(None, terms), *map(" ".join, pairs)})
    return found


def distinguishing_terms(
    posts: Sequence[Folded], reference: Sequence[Folded], model: Model, limit: int
) -> list[Driver]:
    here, there = _Tally(posts), _Tally(reference)
    evidence = {
        term: z for term in here.weights if here.posts[term] > 1 and (z := _z(here, there, term)) >= LEAST_Z
    }
    candidates = sorted(filter(here.stands_alone, evidence), key=lambda term: (-evidence[term], term))[
        :CANDIDATES
    ]
    # "Awful" says how people feel, which the label already did. What they talk about comes first.
    plainness = model.score(tokenise(candidates), ["en"] * len(candidates)).probabilities[:, NEUTRAL].tolist()
    strength = {
        term: evidence[term] * (2 + plain) * (20 + min(len(term), 8))
        for term, plain in zip(candidates, plainness, strict=True)
    }
    strongest = sorted(candidates, key=lambda term: -strength[term])[:limit]
    return [Driver(term, here.share(term), there.share(term)) for term in strongest]


class _Tally:
    """How many posts have each term. As evidence, repeats of one text weigh the root of their number."""

    def __init__(self, posts: Sequence[Folded]) -> None:
        self.posts: Counter[str] = Counter()
        self.texts: Counter[str] = Counter()
        self.weights: dict[str, float] = {}
        for post, terms in zip(posts, terms_of([post.example.text for post in posts]), strict=True):
            self.texts.update(terms)
            for term in terms:
                self.posts[term] += post.repeats
                self.weights[term] = self.weights.get(term, 0) + math.sqrt(post.repeats)
        self.total_posts = sum(post.repeats for post in posts)
        self.total_weight = sum(math.sqrt(post.repeats) for post in posts)
        self._phrases = {term for term in self.texts if " " in term and self._is_set_phrase(term)}
        self._in_phrases = {word for phrase in self._phrases for word in phrase.split()}

    def share(self, term: str) -> float:
        return self.posts[term] / max(self.total_posts, 1)

    def stands_alone(self, term: str) -> bool:
        return term in self._phrases if " " in term else term not in self._in_phrases

    def _is_set_phrase(self, phrase: str) -> bool:
        return self.texts[phrase] >= max(
            PHRASE_TEXTS, *(PHRASE_SHARE * self.texts[word] for word in phrase.split())
        )


def _z(here: _Tally, there: _Tally, term: str) -> float:
    """The z-score of the rise in the term's share. With nothing to compare with, frequency decides."""
    with_term, before = here.weights[term], there.weights.get(term, 0)
    size, size_before = here.total_weight, there.total_weight or here.total_weight
    pooled = (with_term + before + 0.5) / (size + size_before + 1)
    return (with_term / size - before / size_before) / math.sqrt(
        pooled * (1 - pooled) * (1 / size + 1 / size_before)
    )


def _term(token: str, kind: int) -> str:
    is_empty_word = kind == WORD and (len(token) < 2 or token in STOP_WORDS or token.isdigit())
    return "" if kind not in SIGNS or is_empty_word else SIGNS[kind] + token
