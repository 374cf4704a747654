import re
from importlib.resources import files

import numpy as np
import pytest

from models.behaviour.suite import behaviour_cases, pass_rates
from models.labels import NEUTRAL, SENTIMENTS, UNRATED

SHIPPED = files("models") / "shipped"


def rows(file):
    header, *lines = file.read_text(encoding="utf-8").splitlines()
    assert header == "label\ttext"
    return [line.split("\t") for line in lines]


def supplement():
    tables = [file for file in (SHIPPED / "supplement").iterdir() if file.name.endswith(".tsv")]
    return [row for file in tables for row in rows(file)]


def bare(text):
    return re.sub(r"[\s.,!?'\"]", "", text.lower())


def test_cases_are_distinct_and_fully_filled():
    texts = [case.text for case in behaviour_cases()]
    assert len(set(texts)) == len(texts)
    assert "the lounge is not good" in texts
    assert not any("{" in text for text in texts)


def test_right_answers_in_an_array_pass_every_group():
    answers = {case.text: min(case.accepted) for case in behaviour_cases()}
    rates = pass_rates(lambda texts: np.array([answers[text] for text in texts], np.int8))
    assert set(rates.values()) == {1.0}


def test_always_neutral_passes_only_the_cases_that_accept_it():
    assert pass_rates(lambda texts: [NEUTRAL] * len(texts)) == {
        "negated praise": 0,
        "negated blame": 1,
        "negated facts": 1,
        "contrast": 0,
        "last word": 0,
        "emoji": pytest.approx(48 / 160),
        "plain complaints": 0,
        "plain questions": 1,
    }


def test_unrated_fails_every_case():
    assert set(pass_rates(lambda texts: [UNRATED] * len(texts)).values()) == {0.0}


def test_too_few_labels_are_refused():
    with pytest.raises(ValueError, match="shorter"):
        pass_rates(lambda texts: [NEUTRAL])


def test_no_checking_sentence_is_in_the_training_supplement():
    training = {bare(text) for _, text in supplement()}
    checking = {bare(case.text) for case in behaviour_cases()}
    checking |= {bare(text) for _, text in rows(SHIPPED / "general.tsv")}
    assert not training & checking


def test_each_written_post_has_one_known_label():
    posts = supplement() + rows(SHIPPED / "general.tsv")
    assert {label for label, _ in posts} == set(SENTIMENTS)
    assert len({text for _, text in posts}) == len(posts)
