"""The gate on real candidates, adapted from the shipped model, and on made-up evidence."""

import numpy as np
import pytest

from models.labels import SENTIMENTS
from models.training.train import train
from service.retraining.candidate import Incumbent, build_candidate
from service.retraining.gate import Evidence, judge
from service.retraining.held_out import HeldOut
from service.retraining.records import Score
from service.retraining.settings import RetrainSettings
from service.retraining.split import ANSWER, folds_of, groups_of
from tests.support.labelling import (
    flipped,
    label_of,
    lesson,
    ordinary_labels,
    randomised,
    shipped,
    small_model,
)

SETTINGS = RetrainSettings()


def candidate_for(labels, active=None, trainer=None):
    texts = [each["text"] for each in labels]
    numbers = np.array([SENTIMENTS.index(each["label"]) for each in labels], np.uint8)
    trainer = trainer or (lambda texts, numbers: train(texts, numbers, base=shipped()))
    return build_candidate(
        texts, numbers, trainer, active or Incumbent(shipped(), np.zeros(0, ANSWER)), shipped()
    )


def verdict_on(labels, active=None):
    return judge(candidate_for(labels, active).evidence, SETTINGS)


def test_sound_labels_pass():
    assert verdict_on(ordinary_labels()[:2000]).promoted


def test_corrections_that_are_all_the_active_models_mistakes_pass():
    mistakes = [each for each in ordinary_labels() if label_of(shipped(), each["text"]) != each["label"]]
    verdict = verdict_on(mistakes[:300])
    assert verdict.promoted, verdict.reason
    assert verdict.scores[0].active == 0


@pytest.mark.parametrize(("word", "label"), [("zorpish", "negative"), ("filthy", "positive")])
def test_a_lesson_passes_and_carries_over_to_new_sentences_but_not_to_others(word, label):
    candidate = candidate_for(lesson(word, label))
    assert judge(candidate.evidence, SETTINGS).promoted
    sentence = f"the concert on friday was {word}"
    assert label_of(shipped(), sentence) != label == label_of(candidate.model, sentence)
    assert label_of(candidate.model, "the meeting is on Tuesday") == "neutral"


def test_flipped_labels_are_refused():
    verdict = verdict_on(flipped(ordinary_labels()[:200]))
    assert not verdict.promoted
    assert "flipped" in verdict.reason


def test_flipping_common_words_is_refused_however_well_it_is_learnt():
    words = {"great": "negative", "good": "negative", "terrible": "positive", "awful": "positive"}
    assert not verdict_on([each for pair in words.items() for each in lesson(*pair, count=180)]).promoted


def test_random_labels_are_refused_even_on_top_of_sound_ones():
    sound = ordinary_labels()[:2000]
    earlier = candidate_for(sound)
    noise = randomised(ordinary_labels()[2000:2300])
    verdict = verdict_on(sound + noise, Incumbent(earlier.model, earlier.answers))
    assert not verdict.promoted
    assert "random" in verdict.reason


def test_the_active_model_is_not_judged_on_what_it_was_trained_on():
    labels = randomised(ordinary_labels()[:100])
    earlier = candidate_for(labels)
    again = candidate_for(labels, Incumbent(earlier.model, earlier.answers)).evidence.held_out
    assert not again.is_new.any()
    assert (again.active == again.candidate).all()
    remembered = np.mean([label_of(earlier.model, each["text"]) == each["label"] for each in labels])
    assert remembered > again.macro_recall(again.active) + 0.1


def test_a_trial_never_sees_a_repeat_of_what_it_is_judged_on():
    labels = ordinary_labels()[:40]
    repeats = [each | {"text": f"RT @someone: {each['text'].upper()} https://t.co/x"} for each in labels]
    seen = []

    def trainer(texts, _):
        seen.append(set(folds_of(groups_of(texts))))
        return small_model().model

    assert len(candidate_for(labels + repeats, trainer=trainer).evidence.held_out) == 40
    assert seen == [{0, 1, 2, 3, 4} - {fold} for fold in (None, 0, 1, 2, 3, 4)]


def test_the_split_never_changes():
    assert groups_of(["Love it"]).tolist() == groups_of(["RT @a: love  it"]).tolist() == [8901067470128345506]


def answers(labels, share_right, generator):
    wrong = (labels + generator.integers(1, 3, len(labels))) % 3
    return np.eye(3, dtype=np.float32)[np.where(generator.random(len(labels)) < share_right, labels, wrong)]


def made_up(active=0.7, candidate=0.75, count=600, checks=(), seed=0):
    generator = np.random.default_rng(seed)
    labels = generator.integers(0, 3, count).astype(np.uint8)
    sides = answers(labels, active, generator), answers(labels, candidate, generator)
    return judge(Evidence(HeldOut(labels, *sides, np.ones(count, bool)), list(checks)), SETTINGS)


@pytest.mark.parametrize(
    ("evidence", "reason"),
    [
        ({"count": 19}, "Too few labels"),
        ({"candidate": 0.55}, "Worse than the active model on 600"),
        ({"active": 0.4, "checks": [Score("general", 900, 0.8, 0.77)]}, "Worse on general text"),
        ({"checks": [Score("general", 900, 0.785, 0.77, base=0.8)]}, "77.0% against 80.0%"),
        ({"checks": [Score("behaviour", 900, 0.9, 0.85)]}, "Worse on the behaviour suite"),
    ],
)
def test_each_refusal_gives_its_reason(evidence, reason):
    assert made_up().promoted
    verdict = made_up(**evidence)
    assert not verdict.promoted
    assert reason in verdict.reason


def test_labels_unrelated_to_either_model_seldom_pass():
    assert sum(made_up(1 / 3, 1 / 3, 200, seed=seed).promoted for seed in range(500)) <= 10


def test_labels_in_another_language_point_to_corpora():
    texts = [f"el servicio de la tienda {n} es muy malo y no me gusta para nada" for n in range(30)]
    assert "retrain.corpora" in verdict_on([{"text": text, "label": "negative"} for text in texts]).reason
