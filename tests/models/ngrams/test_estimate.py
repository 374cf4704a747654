import itertools
import math
import warnings
from collections import Counter
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk import lm
from nltk.probability import FreqDist, SimpleGoodTuringProbDist

from models.errors import MoodwireError
from models.ngrams.counts import count
from models.ngrams.estimate import estimate
from models.ngrams.held_out import fit_trust
from models.ngrams.keys import WORD_BITS, Sentences, positions
from models.ngrams.options import NgramOptions, Smoothing

A, B, C, D, END = range(5)


def sentences(posts):
    words = np.array([word for post in posts for word in post], np.int32)
    return Sentences(words, np.cumsum([0, *map(len, posts)]).astype(np.int32))


def train(posts, word_count=4, classes=None, **options):
    classes = np.array(classes or [0] * len(posts), np.int32)
    return estimate(sentences(posts), classes, 2, word_count, NgramOptions(**options))


def probabilities(model, ngrams):
    keys = [
        sum((word + 1) << (WORD_BITS * place) for place, word in enumerate(ngram[::-1])) for ngram in ngrams
    ]
    return np.exp(model.look_up(np.array(keys, np.int64)).astype(float))


def probability(model, *ngram):
    return probabilities(model, [ngram])[0, 0]


def zipf_posts(seed, word_count, posts):
    random = np.random.default_rng(seed)
    shares = 1 / np.arange(1, word_count + 1)
    return [
        random.choice(word_count, random.integers(1, 9), p=shares / shares.sum()).tolist()
        for _ in range(posts)
    ]


@pytest.mark.parametrize("smoothing", get_args(Smoothing))
@pytest.mark.parametrize("order", [1, 2, 3])
@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    rows=st.lists(
        st.tuples(st.lists(st.integers(0, 3), max_size=12), st.integers(0, 1)), min_size=1, max_size=25
    ),
    word_count=st.integers(4, 5),
    binary=st.booleans(),
    prune_count=st.integers(0, 2),
    prune_entropy=st.sampled_from([0, 1e-3, 0.05]),
)
def test_every_distribution_sums_to_one_and_rules_nothing_out(smoothing, order, rows, word_count, **options):
    posts, classes = zip(*rows, strict=True)
    model = train(posts, word_count, classes, order=order, smoothing=smoothing, **options)
    size = word_count + (order > 1)
    table = probabilities(model, itertools.product(range(size), repeat=order)).reshape(-1, size, 2)
    assert table.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert table.min() > 1e-9


PAPER = [[A, B, A, B], [A, C]]  # Bigrams: END A ×2, A B ×2, B A, B END, A C, C END.


@pytest.mark.parametrize(
    ("options", "ngram", "expected"),
    [
        ({}, [A], (3 + 1) / (6 + 4)),
        ({}, [D], 1 / (6 + 4)),
        ({"binary": True}, [A], (2 + 1) / (4 + 4)),
        ({"smoothing": "add-k", "add_k": 0.1}, [B], 2.1 / 6.4),
        ({"order": 2}, [A, B], (2 + 1) / (3 + 5)),
        ({"order": 2}, [D, B], 1 / 5),
        ({"order": 3}, [END, END, A], (2 + 1) / (2 + 5)),
        ({"order": 3}, [END, A, C], (1 + 1) / (2 + 5)),
        # P(B) = (2 + 2 × 3/13) / (8 + 2) = 16/65.
        (
            {"order": 2, "smoothing": "unigram-prior", "prior_strength": 2},
            [A, B],
            (2 + 2 * 16 / 65) / (3 + 2),
        ),
        # D = 4 / (4 + 2 × 2). B follows 1 word of 6, so P(B) = (1 - 1/3) / 6 + (4/3 / 6) / 5 = 7/45.
        ({"order": 2, "smoothing": "kneser-ney"}, [A, B], 1.5 / 3 + 1 / 3 * 7 / 45),
        # n₁ = 4 and n₂ = 2 give no usable estimate, so each count loses a half; a third is left after A.
        ({"order": 2, "smoothing": "katz"}, [A, B], 1.5 / 3),
        # Of the unigrams, A keeps 2.5 of 8, B keeps 1.5 and C keeps 0.5.
        ({"order": 2, "smoothing": "katz"}, [A, A], 1 / 3 * 2.5 / (8 - 1.5 - 0.5)),
        ({"smoothing": "good-turing"}, [D], 1 / 6),
        # Without the singleton A C, four words share what A B leaves.
        ({"order": 2, "prune_count": 1}, [A, C], (1 - 3 / 8) / 4),
    ],
)
def test_small_cases_agree_with_values_worked_on_paper(options, ngram, expected):
    assert probability(train(PAPER, **options), *ngram) == pytest.approx(expected)


def test_katz_discounts_small_counts_by_good_turing_and_leaves_large_ones():
    counts = [times for times, words in enumerate([60, 20, 10, 6, 4, 2], 1) for _ in range(words)]
    model = train([[word] * times for word, times in enumerate(counts)], 103, smoothing="katz")
    assert probability(model, 0) == pytest.approx((2 * 20 / 60 - 0.2) / (1 - 0.2) / 186)
    assert probability(model, 101) == pytest.approx(6 / 186)
    assert probability(model, 102) == pytest.approx(60 / 186)


@pytest.mark.parametrize(
    ("options", "peer"),
    [
        *(({"order": order}, lm.Laplace(order)) for order in (1, 2, 3)),
        *(
            ({"order": order, "smoothing": "add-k", "add_k": 0.2}, lm.Lidstone(0.2, order))
            for order in (1, 2, 3)
        ),
        # NLTK does not discount unigrams.
        *(
            (
                {"order": order, "smoothing": "kneser-ney", "discounts": (0, 0.6, 0.6)},
                lm.KneserNeyInterpolated(order, 0.6),
            )
            for order in (2, 3)
        ),
    ],
)
def test_probabilities_and_perplexity_agree_with_nltk(options, peer):
    posts, order = zipf_posts(0, 6, 30), options["order"]
    names = [*"abcde", "<UNK>", "|"][: 6 + (order > 1)]
    ngrams = []
    for post in posts:
        padded = ["|"] * (order - 1) + [names[word] for word in post] + ["|"] * (order > 1)
        ngrams += [tuple(padded[start : start + order]) for start in range(len(padded) - order + 1)]
    peer.fit(
        [[ngram[start:] for ngram in ngrams for start in range(order)]], [n for n in names if n != "<UNK>"]
    )
    model = train(posts, 6, **options)

    everything = list(itertools.product(range(len(names)), repeat=order))
    expected = [peer.score(names[ngram[-1]], [names[word] for word in ngram[:-1]]) for ngram in everything]
    assert probabilities(model, everything)[:, 0] == pytest.approx(expected, rel=1e-5)
    assert model.perplexity(sentences(posts), np.zeros(30, np.int32)) == pytest.approx(
        peer.perplexity(ngrams)
    )


def test_good_turing_agrees_with_nltk():
    posts = zipf_posts(1, 2000, 600)
    with warnings.catch_warnings(action="error"):
        peer = SimpleGoodTuringProbDist(FreqDist(Counter(itertools.chain(*posts))), bins=2000)
    ours = probabilities(train(posts, 2000, smoothing="good-turing"), [[word] for word in range(2000)])
    assert ours[:, 0] == pytest.approx([peer.prob(word) for word in range(2000)], rel=1e-5)


def test_interpolation_weight_is_the_best_for_the_held_out_words():
    # Training has only A. With A held out three times in four, λ + (1 - λ) / 2 = 3/4.
    zero = np.zeros(1, np.int32)
    levels = count(positions(sentences([[A]]), 1, 2), zero, np.ones(1), 1, 1, 2, binary=False)
    held_out = positions(sentences([[A, A, A, B] * 1000]), 1, 2).keys
    assert fit_trust(levels, held_out, zero.repeat(4000))[0, 0] == pytest.approx(0.5, abs=1e-3)


def test_interpolation_trusts_context_only_where_it_predicts():
    def gain_from_context(posts):
        zero = np.zeros(200, np.int32)
        models = [train(posts[:400], 40, order=order, smoothing="interpolation") for order in (2, 3)]
        bigram, trigram = (model.perplexity(sentences(posts[400:]), zero) for model in models)
        return bigram / trigram

    assert gain_from_context(zipf_posts(2, 40, 600)) == pytest.approx(1, abs=0.03)
    assert gain_from_context([[A, A, B] * 3] * 600) > 1.3


def test_entropy_pruning_drops_an_ngram_exactly_when_the_divergence_is_below_the_threshold():
    posts, row = [[A, B]] * 3, [(A, word) for word in range(5)]
    full = probabilities(train(posts, order=2), row)[:, 0]
    divergence = 1 / 3 * sum(share * math.log(share * 5) for share in full)  # A is a third of the contexts.
    kept, dropped = (train(posts, order=2, prune_entropy=divergence * factor) for factor in (0.99, 1.01))
    assert (probability(kept, A, B), probability(dropped, A, B)) == pytest.approx((4 / 8, 1 / 5))
    assert len(dropped.keys) < len(kept.keys)


@pytest.mark.parametrize("options", [{"order": 4}, {"smoothing": "x"}, {"add_k": 0}, {"prune_count": -1}])
def test_impossible_options_are_refused(options):
    with pytest.raises(MoodwireError):
        NgramOptions(**options)
