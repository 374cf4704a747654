import math
import random

import numpy as np
import pytest

from models.errors import MoodwireError
from models.evaluation import compare, evaluate
from models.explanation import explain
from models.labels import LABELS
from models.lexicons.lexicon import Lexicon
from models.ngrams.options import NgramOptions
from models.text.scanner import tokenise
from models.training.options import Options
from models.training.train import train

TEXTS = ["it is good", "it is great", "it is bad", "it is awful", "it is here", "it is there"] * 5
NAMES = ["positive", "positive", "negative", "negative", "neutral", "neutral"] * 5


def labels(model, texts, langs=None):
    return [LABELS[label] for label in model.score(tokenise(texts), langs).labels]


def test_three_classes_are_learnt_the_same_way_each_time():
    model = train(TEXTS, NAMES)
    assert labels(model, TEXTS) == NAMES
    assert train(TEXTS, NAMES).version == model.version


def test_a_two_class_model_never_gives_the_third():
    scores = train(["good", "bad"], ["positive", "negative"]).score(
        tokenise(["good", "bad", "", "new words"])
    )
    assert scores.labels[:2].tolist() == [2, 0]
    assert set(scores.labels) == {0, 2}
    assert not scores.probabilities[:, 1].any()


def test_naive_bayes_is_the_sum_of_log_likelihood_ratios():
    # Both classes have 12 words, so λ(happy) = log 9/1 = 2.2 and λ(learning) = log 3/1 = 1.1.
    texts = ["happy " * 8 + "learning learning i because", "sad " * 10 + "i because"]
    (explanation,) = explain(train(texts, ["positive", "negative"]), ["I am happy because I am learning"])
    ratios = {part.feature: round(part.score, 1) for part in explanation.nb.parts if part.score}
    assert ratios == {"happy": 2.2, "learning": 1.1}
    assert explanation.nb.score == pytest.approx(math.log(27), abs=1e-4)


def test_an_unseen_word_has_no_effect_on_maxent():
    plain, longer = (
        train(TEXTS, NAMES).score(tokenise(["good", "good xq"]), classifier="maxent").probabilities
    )
    assert plain == pytest.approx(longer)


def test_a_lexicon_carries_over_to_unseen_words_and_phrases():
    words = {word: {"up": 1} for word in ("good", "great", "splendid")}
    words |= {word: {"down": 1} for word in ("bad", "awful", "rip-off")}
    model = train(TEXTS * 5, NAMES * 5, Options(lexicons=(Lexicon("mine", words),), variance=1))
    assert labels(model, ["it is splendid", "it is a rip-off"]) == ["positive", "negative"]


def test_a_model_trained_on_another_language_rates_that_language():
    model = train(["me gusta mucho el servicio", "no me gusta el servicio"] * 20, [2, 0] * 20)
    texts = ["me gusta mucho", "me gusta mucho", "this is what they have for you"]
    assert labels(model, texts, ["es-MX", "en", ""]) == ["positive", "unrated", "unrated"]


@pytest.mark.parametrize("texts", [["zorp 😀", "blarg 😡"], ["yo zorp", "yo blarg"]])
def test_a_model_whose_few_texts_show_no_language_rates_any_in_their_script(texts):
    model = train(texts * 30, [2, 0] * 30)
    posts = ["this is what I call a zorp telescope", "the blarg of it all", "это очень плохо"]
    assert labels(model, posts, ["en", "", ""]) == ["positive", "negative", "unrated"]


def test_an_adapted_model_records_the_settings_that_it_inherited():
    base = train(TEXTS, NAMES, Options(language="en", ngrams=NgramOptions(2, "katz")))
    settings = train(TEXTS, NAMES, base=base).metadata["settings"]
    assert (settings["language"], settings["ngrams"]["order"], settings["held_out"]) == ("en", 2, 0)


def test_adapting_learns_new_words_and_keeps_the_old():
    base = train(TEXTS, NAMES)
    adapted = train(["so lit", "so mid", "so then"] * 20, ["positive", "negative", "neutral"] * 20, base=base)
    assert labels(adapted, ["lit", "mid", *TEXTS]) == ["positive", "negative", *NAMES]
    assert adapted.metadata["base"] == base.version != adapted.version


def test_probabilities_are_calibrated_on_noisy_labels():
    chance = random.Random(0)
    truths = [chance.choice([0, 2]) for _ in range(6000)]
    texts = [f"{'good' if truth else 'bad'} w{chance.randrange(3000)}" for truth in truths]
    noisy = [truth if chance.random() < 0.75 else 2 - truth for truth in truths]
    errors = [
        evaluate(train(texts[:4000], noisy[:4000], options), texts[4000:], noisy[4000:]).calibration_error
        for options in (Options(variance=30), Options(variance=30, held_out=0))
    ]
    assert errors[0] < errors[1] / 2


@pytest.mark.parametrize(
    ("texts", "names", "cause"),
    [
        ([], [], "no labelled rows"),
        (["a", "b"], ["positive", "positive"], "only one class"),
        (["a", "b"], ["positive", "angry"], "row 2 has the unknown label 'angry'"),
    ],
)
def test_bad_data_is_refused_with_its_cause(texts, names, cause):
    with pytest.raises(MoodwireError, match=cause):
        train(texts, names)


def test_a_base_cannot_gain_a_class():
    with pytest.raises(MoodwireError, match="no class neutral"):
        train(["a"], ["neutral"], base=train(["good", "bad"], [2, 0]))


def test_figures_agree_with_those_worked_on_paper():
    result = compare([0, 0, 0, 1], [0, 0, 1, 1], np.full(4, 0.95), ["a", "b"])
    assert (result.accuracy, result.macro_recall) == (0.75, pytest.approx(5 / 6))
    assert result.macro_f1 == pytest.approx((4 / 5 + 2 / 3) / 2)
    assert result.calibration_error == pytest.approx(0.2)
    assert result.confusion == {"a": {"a": 2, "b": 1}, "b": {"a": 0, "b": 1}}
