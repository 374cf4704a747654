"""New training posts, made by rule from short labelled ones.

In the public sets most posts with a negator are negative, so a model learns that any "not" is a complaint.
These show it that the rest of the sentence decides.
"""

import random
import re
from collections.abc import Iterator, Mapping

from models.labels import NEGATIVE, NEUTRAL, POSITIVE
from models.shipped.data import LabelledSet, Row, labelled_set

LONGEST = 12  # words
STRONG = 1.5  # an opinion score, on the scale from -4 to 4
PAIRS = 600
DOUBTS = ("I don't think", "I do not believe", "I wouldn't say", "we don't think")
DOUBTED_FACTS = 0.2  # a share
NEGATORS = (" not", "n't", " never")
WORD = re.compile(r"[a-z]+")
PLAIN_SENTENCE = re.compile(r"[A-Za-z][a-zA-Z' ]+[.!]?")
NEGATOR_OR_CONTRAST = re.compile(r"n't|\b(no|not|never|nothing|nobody|without|but|dont|cant|and)\b", re.I)
COPULA = re.compile(r"\b(is|are|was|were)( (?:so|really|just))?(?= )")


def variants(source: LabelledSet, scores: Mapping[str, float]) -> LabelledSet:
    chance = random.Random(0)
    plain: dict[int, list[str]] = {NEGATIVE: [], NEUTRAL: [], POSITIVE: []}
    for text, label in zip(source.texts, source.labels.tolist(), strict=True):
        if _is_plain(text.strip(), label, scores):
            plain[label].append(text.strip())
    return labelled_set([*_negated(plain, scores, chance), *_overturned(plain, chance)])


def _is_plain(text: str, label: int, scores: Mapping[str, float]) -> bool:
    """One short clause: a fact with no opinion word, or an opinion with just one, which fits its label."""
    if not PLAIN_SENTENCE.fullmatch(text) or NEGATOR_OR_CONTRAST.search(text):
        return False
    words = WORD.findall(text.lower())
    opinions = [scores[word] for word in words if abs(scores.get(word, 0)) > STRONG / 3]
    fits = (
        not opinions if label == NEUTRAL else len(opinions) == 1 and opinions[0] * (label - NEUTRAL) >= STRONG
    )
    return fits and 3 <= len(words) <= LONGEST


def _negated(
    plain: dict[int, list[str]], scores: Mapping[str, float], chance: random.Random
) -> Iterator[Row]:
    """A negated fact is neutral, negated praise is negative, and negated blame is neutral."""
    for label, texts in plain.items():
        for text in texts:
            verb = COPULA.search(text)
            if not verb:
                continue
            before, after = text[: verb.start()], text[verb.end() :].rstrip("!")
            if label == NEUTRAL or any(
                abs(scores.get(word, 0)) >= STRONG for word in WORD.findall(after)[:2]
            ):
                verdict = "negative" if label == POSITIVE else "neutral"
                # Plain opinions are far scarcer than plain facts, so each is used in more ways.
                is_fact = label == NEUTRAL
                for negator in chance.sample(NEGATORS, 1 if is_fact else 2):
                    yield Row(f"{before}{verb[1]}{negator}{after}", verdict)
                if before and (not is_fact or chance.random() < DOUBTED_FACTS):
                    yield Row(f"{chance.choice(DOUBTS)} {before}{verb[1]}{after}", verdict)


def _overturned(plain: dict[int, list[str]], chance: random.Random) -> Iterator[Row]:
    """Of two opinions in a row, the second is the verdict."""
    for _ in range(PAIRS // 2):
        blame, praise = (chance.choice(plain[label]).rstrip(".!") for label in (NEGATIVE, POSITIVE))
        yield Row(f"{praise}. {blame}.", "negative")
        yield Row(f"{blame}. {praise}.", "positive")
