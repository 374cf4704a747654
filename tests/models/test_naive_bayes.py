import math
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

from models.errors import MoodwireError
from models.explanation import explain
from models.model_file import dump_model, parse_model
from models.ngrams.options import NgramOptions, Smoothing
from models.text.scanner import tokenise
from models.training.options import Options
from models.training.train import train

TEXTS = ["fun fun ride", "dull ride", "not fun", "a ride"]
LABELS = ["positive", "negative", "negative", "neutral"]


def trained(**options):
    return parse_model(dump_model(train(TEXTS, LABELS, Options(ngrams=NgramOptions(**options)))), "the model")


def test_a_score_is_the_log_prior_ratio_plus_each_words_lambda():
    # With Laplace, these counts give happy 2.2 and learning 1.1; `sad` evens out the classes' totals.
    happy, learning = math.expm1(2.2), math.expm1(1.1)
    texts = ["happy", "learning", "sad", "I am because", "I am because"]
    labels = ["positive", "positive", "negative", "positive", "negative"]
    model = train(texts, labels, weights=[happy, learning, happy + learning, 1, 1])
    (explanation,) = explain(model, ["I am happy because I am learning"])
    assert explanation.nb.score == pytest.approx(3.3, abs=1e-5)
    assert explanation.nb.label == "positive"


@pytest.mark.parametrize(
    ("binary", "expected"), [(False, 2 * math.log(3 / 10 / (1 / 11))), (True, math.log(2 / 9 / (1 / 11)))]
)
def test_repeats_count_unless_counts_are_binary(binary, expected):
    # Seven outcomes: fun, NOT_fun, ride, dull, not, a and UNK.
    assert explain(trained(binary=binary), ["fun fun"])[0].nb.score == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("binary", [False, True])
def test_the_parts_add_up_to_the_score_at_every_order(order, binary):
    model = trained(order=order, binary=binary, smoothing="interpolation")
    for explanation in explain(model, ["fun ride fun ride fun ride, not dull", "", "zebra"]):
        assert sum(part.score for part in explanation.nb.parts) == pytest.approx(
            explanation.nb.score, abs=1e-4
        )


def test_ngram_parts_name_the_word_and_its_context():
    parts = explain(trained(order=3), ["not fun zebra"])[0].nb.parts
    assert [part.feature for part in parts if part.kind == "ngram"] == [
        "not | <s> <s>",
        "NOT_fun | <s> not",
        "<unknown> | not NOT_fun",
        "</s> | NOT_fun <unknown>",
    ]


def test_perplexity_is_that_of_the_mixture_of_classes():
    model = trained()
    assert model.perplexity(tokenise(["ride"])) == pytest.approx(3 / (2 / 10 + 2 / 11 + 2 / 9))
    assert model.perplexity(tokenise(["zebra crossing"])) > model.perplexity(tokenise(["fun ride"]))
    assert math.isnan(model.perplexity(tokenise([])))


def test_adapting_a_longer_model_keeps_its_language_models():
    base = trained(order=2, smoothing="katz")
    adapted = train(["zebra ride"], ["positive"], base=base)
    before, after = (explain(model, ["zebra ride"])[0] for model in (base, adapted))
    assert after.nb.score == before.nb.score
    assert after.maxent.score > before.maxent.score


def test_a_model_file_with_faulty_ngrams_is_refused():
    model = trained(order=2)
    fitted = replace(model.naive_bayes.fitted, numbers=np.array([10**6], np.int32))
    with pytest.raises(MoodwireError, match="faults in its weights"):
        parse_model(
            dump_model(replace(model, naive_bayes=replace(model.naive_bayes, fitted=fitted))), "the model"
        )


@pytest.mark.parametrize("smoothing", get_args(Smoothing))
@pytest.mark.parametrize("unknown", ["", "x9" * 30])
def test_a_word_seen_once_speaks_for_its_own_class(smoothing, unknown):
    options = Options(ngrams=NgramOptions(smoothing=smoothing))
    model = train([f"I love it so {unknown}", f"I hate it too {unknown}"], ["positive", "negative"], options)
    love, hate = explain(model, ["love", "hate"])
    assert love.nb.score > 0 > hate.nb.score
