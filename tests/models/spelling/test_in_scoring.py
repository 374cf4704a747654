import gc
import random
import sys
import tracemalloc
from dataclasses import replace
from string import ascii_lowercase

import pytest

from models.errors import MoodwireError
from models.labels import NEGATIVE, POSITIVE
from models.model_file import dump_model, parse_model
from models.text.normaliser import Word, normalised_words
from models.text.scanner import tokenise
from models.training.options import Options
from models.training.train import train

TEXTS = ["the service was terrible", "it was not wonderful", "the service was wonderful", "it was wonderfull"]
LABELS = ["negative", "negative", "positive", "positive"]


@pytest.fixture(scope="module")
def model():
    return parse_model(dump_model(train(TEXTS, LABELS, Options(spelling=True))), "the model")


def test_a_misspelt_word_scores_as_the_right_one(model):
    scores = model.score(tokenise(["so terible", "so wunderful", "so terrible", "so wonderful"]))
    assert scores.labels.tolist() == [NEGATIVE, POSITIVE] * 2
    assert scores.probabilities[:2].tolist() == scores.probabilities[2:].tolist()


def test_corrected_words_are_negated_and_names_stay_unknown(model):
    negated, named = normalised_words(["not wunderful", "the Terible"], model.space.vocabulary)
    assert (negated[1], named[1]) == (Word("wonderful", True), Word("<unknown>", False))


def test_a_rare_misspelling_in_training_counts_for_the_right_word(model):
    assert "wonderfull" not in model.space.vocabulary.words
    assert "wonderfull" in train(TEXTS, LABELS).space.vocabulary.words


def test_an_adapted_model_keeps_correcting(model):
    adapted = train(["lovely"], ["positive"], base=model)
    assert normalised_words(["lovley"], adapted.space.vocabulary) == [[Word("lovely", False)]]


def test_never_seen_words_leave_no_memory_behind(model):
    letters = random.Random(0)

    def memory_after_a_batch():
        posts = [
            " ".join("".join(letters.choices(ascii_lowercase, k=7)) for _ in range(10)) for _ in range(1000)
        ]
        model.score(tokenise(posts))
        del posts
        gc.collect()
        sys._clear_internal_caches()  # It keeps up to 4,096 of the attribute names that numba asks for.
        return tracemalloc.get_traced_memory()[0]

    memory_after_a_batch()
    tracemalloc.start()
    try:
        first, *_, last = [memory_after_a_batch() for _ in range(5)]
    finally:
        tracemalloc.stop()
    assert last - first < 20_000  # half a byte a word


def test_a_model_file_with_a_faulty_dictionary_is_refused(model):
    vocabulary = model.space.vocabulary
    faulty = replace(vocabulary, speller=replace(vocabulary.speller, target_count=10**6))
    with pytest.raises(MoodwireError, match="faults in its dictionary"):
        parse_model(dump_model(replace(model, space=replace(model.space, vocabulary=faulty))), "the model")


def test_spelling_is_refused_for_another_language():
    with pytest.raises(MoodwireError, match="English only"):
        train(TEXTS, LABELS, Options(spelling=True, language="de"))
