import re
import sys

import numpy as np
import pytest

from models.errors import MoodwireError
from models.labels import NEGATIVE, NEUTRAL, POSITIVE
from models.shipped import encoder
from models.shipped.data import Row, labelled_set, read_set
from models.shipped.induced import induce, word_bags
from models.shipped.lexicon import merged_lexicon
from models.shipped.recipe import build
from models.shipped.variants import variants
from models.shipped.word_list import name_shares


def test_a_word_unseen_in_training_takes_the_values_of_its_neighbour():
    words = ["grim", "table", "fine", "bleak", "swell"]
    vectors = np.eye(3, dtype=np.float32)[[0, 1, 2, 0, 2]]
    texts, labels = ["grim", "table", "fine"], np.array([NEGATIVE, NEUTRAL, POSITIVE], np.uint8)
    *_, bleak, swell = induce(vectors, word_bags(texts, words), labels, np.full(3, 100.0))
    assert bleak[0] > 1 > bleak[1]
    assert swell[1] > 1 > swell[0]


def test_an_emoji_gets_the_value_usual_for_its_score_and_a_name_is_damped():
    induced = np.array([[2, 0], [0, 4], [2, 0]], np.float32)
    published, supplement = {"bad": -2, "good": 2}, {"👍": 1}
    words = merged_lexicon(["bad", "good", "acme"], induced, {"acme": 1}, published, supplement).words
    assert words["👍"]["positive"] == pytest.approx(2)
    assert words["acme"]["negative"] == pytest.approx(0.6)


def test_a_name_is_a_word_with_capitals_in_mid_sentence():
    shares = name_shares(["we flew Acme today", "ask Acme", "Today it rains", "an acme of taste"])
    assert shares == {"acme": 0.5}


def test_variants_negate_and_overturn_plain_posts():
    rows = [Row("The soup was awful", "negative"), Row("The door is blue", "neutral")]
    rows += [Row("The view was superb", "positive"), Row("It is superb and awful", "positive")]
    made = variants(labelled_set(rows), {"awful": -2, "superb": 3})
    labels = {
        (re.findall("soup|door|view", text)[0], "." in text): label
        for text, label in zip(made.texts, made.labels, strict=True)
    }
    assert labels == {
        ("soup", False): NEUTRAL,
        ("door", False): NEUTRAL,
        ("view", False): NEGATIVE,
        ("soup", True): POSITIVE,
        ("view", True): NEGATIVE,
    }


def test_only_words_missing_from_the_cache_are_encoded(tmp_path, monkeypatch):
    asked = []

    def by_length(words, name):
        asked.append(words)
        return np.array([[len(word)] for word in words], np.float32)

    monkeypatch.setattr(encoder, "_encode", by_length)
    encoder.word_vectors(["a", "café"], "some/encoder", tmp_path)
    assert encoder.word_vectors(["café", "ab", "a"], "some/encoder", tmp_path).tolist() == [[4], [2], [1]]
    assert asked == [["a", "café"], ["ab"]]


def test_a_missing_encoder_library_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MoodwireError, match=r"needs torch.*encoders"):
        encoder.word_vectors(["word"], "some/encoder", tmp_path)


def test_a_missing_or_faulty_data_file_is_named(tmp_path):
    with pytest.raises(MoodwireError, match=r"tweeteval_val\.jsonl is missing"):
        build(tmp_path, tmp_path)
    (tmp_path / "odd.jsonl").write_text('{"text": "hi", "label": "happy"}\n')
    with pytest.raises(MoodwireError, match=r"odd\.jsonl: row 1 has the unknown label 'happy'"):
        read_set(tmp_path, "odd")
