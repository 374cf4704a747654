"""The posts most worth labelling. They come from the kept examples, so a deleted post is never offered."""

from typing import NamedTuple

import numpy as np

from consumers.insights.examples import Folded, fold, gist_of, newest_examples
from consumers.store.connection import Store
from models.labels import SENTIMENTS, UNRATED
from models.model import Model
from models.text.scanner import tokenise
from service.retraining.labels import are_labelled

POSTS_CONSIDERED = 2000
END_OF_TIME = 2**62
CLOSE_MARGIN = 0.2
DISAGREEMENT_WORTH = 0.25


class Suggestion(NamedTuple):
    post: Folded  # with the label that the model gives now
    probabilities: dict[str, float]
    reason: str


def suggest(store: Store, model: Model, topic: str, limit: int) -> list[Suggestion]:
    """Margin sampling (Scheffer et al., 2001), weighted by how often a text is repeated."""
    recent = newest_examples(store, topic, range(len(SENTIMENTS)), 0, END_OF_TIME, POSTS_CONSIDERED)
    labelled = are_labelled(store, [example.text for example, _ in recent])
    done = {gist_of(example.text) for (example, _), known in zip(recent, labelled, strict=True) if known}
    posts = [post for post in fold(recent) if gist_of(post.example.text) not in done]
    scores = model.score(tokenise([post.example.text for post in posts]))
    ranked = np.sort(scores.probabilities, axis=1)
    margins = ranked[:, -1] - ranked[:, -2]
    repeats = np.array([post.repeats for post in posts])
    worth = (1 - margins + DISAGREEMENT_WORTH * scores.disagreements) * (1 + np.log(repeats))
    return [
        Suggestion(
            posts[row]._replace(label=int(scores.labels[row])),
            dict(zip(SENTIMENTS, scores.probabilities[row].tolist(), strict=True)),
            _reason(margins[row], scores.disagreements[row], repeats[row]),
        )
        for row in np.argsort(-worth, kind="stable")
        if scores.labels[row] != UNRATED
    ][:limit]


def _reason(margin: float, disagreement: bool, repeats: int) -> str:
    reasons = {
        "a close call": margin < CLOSE_MARGIN,
        "the classifiers disagree": disagreement,
        f"seen {repeats} times": repeats > 1,
    }
    return ", ".join(reason for reason, holds in reasons.items() if holds) or "among the least certain"
