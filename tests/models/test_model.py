import numpy as np
import pytest

from models.explanation import explain
from models.labels import LABELS, UNRATED
from models.model_file import load_model
from models.results import result_columns
from models.text.scanner import tokenise

TEXTS = [
    "I love love this crew",
    "not good, but cheap 😡",
    "",
    "the bus leaves at 9 #MondayMorning",
    "xqzzyv",
]


@pytest.fixture(scope="module")
def model():
    return load_model()


def labels(model, texts, langs=None, **options):
    return [LABELS[label] for label in model.score(tokenise(texts), langs, **options).labels]


def test_a_post_scores_the_same_alone_and_in_a_large_batch(model, monkeypatch):
    monkeypatch.setattr("models.model.TOKENS_AT_ONCE", 1000)
    alone = np.concatenate([model.score(tokenise([text])).probabilities for text in TEXTS])
    together = model.score(tokenise(TEXTS * 1000)).probabilities
    assert together == pytest.approx(np.tile(alone, (1000, 1)), abs=1e-5)
    assert alone.sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_an_empty_batch_has_no_scores(model):
    assert result_columns(model.score(tokenise([]), [])) == ([], [])


def test_a_tag_decides_where_it_names_a_language(model):
    tags = ["en", "EN", "en-GB", "en_US", "und", "qme", "zxx", "", "de", "pt-BR"]
    assert labels(model, ["I love it"] * len(tags), tags) == ["positive"] * 8 + ["unrated"] * 2
    assert labels(model, ["muchas gracias a todos"], ["und"]) == ["unrated"]


@pytest.mark.parametrize(
    "text",
    [
        "No me gusta nada este teléfono",
        "Das Paket ist immer noch nicht da",
        "Je ne suis pas content du tout",
        "Adorei o atendimento de hoje",
        "Pelayanannya sangat buruk hari ini",
        "Bugün hava çok güzel",
        "明日は雨が降るそうです",
        "Спасибо",
        "الخدمة سيئة جدا",
    ],
)
def test_another_language_is_unrated_without_a_tag(model, text):
    assert result_columns(model.score(tokenise([text]))) == (["unrated"], [None])


@pytest.mark.parametrize("text", ["👍", "ok", "@a https://t.co/x", "I love 東京", "Beyoncé at Café Tacvba"])
def test_short_or_mixed_english_is_rated(model, text):
    assert model.score(tokenise([text])).labels[0] != UNRATED


def test_muted_words_carry_no_sentiment(model):
    tokens = tokenise(["lunch at horrible burger", "lunch at wonderful burger"])
    assert model.score(tokens).labels.tolist() == [0, 2]
    first, second = model.score(tokens, muted=np.array([0, 0, 1, 1] * 2, bool)).probabilities
    assert first == pytest.approx(second)


def test_disagreement_is_between_the_classifiers_alone(model):
    texts = [
        f"{a} {b}" for a in ("good", "no", "late", "the", "why") for b in ("bus", "but ok", "again", "!")
    ]
    alone = zip(labels(model, texts, classifier="nb"), labels(model, texts, classifier="maxent"), strict=True)
    expected = [nb != maxent for nb, maxent in alone]
    assert any(expected)
    assert model.score(tokenise(texts)).disagreements.tolist() == expected


def test_unknown_words_are_counted_in_rated_posts(model):
    scores = model.score(tokenise(["this is xqzzyv!", "xqzzyv"]), ["en", "de"])
    assert (scores.words, scores.unknown_words) == (3, 1)


@pytest.mark.parametrize("classifier", ["nb", "maxent"])
def test_the_parts_of_an_explanation_add_up_to_the_score(model, classifier):
    accounts = [getattr(explanation, classifier) for explanation in explain(model, TEXTS)]
    assert [account.label for account in accounts] == labels(model, TEXTS, classifier=classifier)
    for account in accounts:
        assert sum(part.score for part in account.parts) == pytest.approx(account.score, abs=1e-3)
        for name, score in account.by_class.items():
            assert sum(part.by_class[name] for part in account.parts) == pytest.approx(score, abs=1e-3)


def test_a_post_is_explained_the_same_alone_and_in_a_large_batch(model, monkeypatch):
    monkeypatch.setattr("models.model.TOKENS_AT_ONCE", 1000)
    texts, times = [*TEXTS, "love", "love it, love it, love"], 200
    assert explain(model, texts * times) == [explain(model, [text])[0] for text in texts] * times


def test_an_explanation_shows_the_negation_scope(model):
    (explanation,) = explain(model, ["Isn't gooood, ok"])
    assert [(term.term, term.negated) for term in explanation.tokens] == [
        ("is", False), ("not", False), ("good", True), (",", False), ("ok", False),
    ]  # fmt: skip
