"""The shipped model on sentences that it was not trained on. Their labels are a language model's."""

import pytest

from models.behaviour.suite import behaviour_cases, pass_rates
from models.evaluation import evaluate
from models.labels import LABELS
from models.model_file import SHIPPED, load_model
from models.shipped.data import SUPPLEMENT, read_tables
from models.text.scanner import tokenise

NOT_NEGATIVE, NOT_POSITIVE = "neutral positive", "negative neutral"
CASES = {
    "no crashes and no errors this week": NOT_NEGATIVE,
    "nobody likes the redesign": NOT_POSITIVE,
    "No. The staff were delightful": "positive",
    "not horrible on day one but horrible ever since": "negative",
    "not fast, but brilliant": "positive",
    "no doubt the finest meal of the year": "positive",
    "cant wait to try the sequel": "positive",
    "the wait wasn't awful": NOT_NEGATIVE,
    "we don’t enjoy this": "negative",
    "we DIDNT enjoy this": "negative",
    "a notable, gorgeous novel": "positive",
    "Friendly, helpful, lovely staff? Nope.": NOT_POSITIVE,
    "It was supposed to be fantastic. It was dire.": "negative",
    "#appalling": "negative",
    "that checkout #TerribleCustomerService": "negative",
    "marvellous!!!!!": "positive",
    "niiiiice": "positive",
    "what a horible, frustraiting day": "negative",
    "monday again🤬": "negative",
    "the tickets are here 💕💕": "positive",
    "👏🏿": "positive",
    "💙️": "positive",
    "𝘄𝗼𝗻𝗱𝗲𝗿𝗳𝘂𝗹 match": "positive",
    "this album slaps": "positive",
    "type:parcel": "neutral",
    "The library is not on this street": "neutral",
    "the page won't open and I can't pay": "negative",
    "billed three times and still nothing from support": "negative",
    "thank you @worst_airline, a delightful trip": "positive",
    "agenda at https://example.org/disgusting-disaster": "neutral",
    "明日は図書館で本を読みます": "unrated",
    "Der Zug fährt heute erst nach neun Uhr vom Bahnhof ab": "unrated",
}


@pytest.fixture(scope="module")
def model():
    return load_model()


@pytest.mark.parametrize(("text", "accepted"), CASES.items())
def test_each_kind_of_post_gets_its_label(model, text, accepted):
    assert LABELS[model.score(tokenise([text])).labels[0]] in accepted.split()


def test_every_group_of_the_behaviour_suite_passes_nine_in_ten(model):
    rates = pass_rates(lambda texts: model.score(tokenise(texts)).labels.tolist())
    assert {group: rate for group, rate in rates.items() if rate < 0.9} == {}


def test_held_out_general_posts_are_mostly_right(model):
    posts = read_tables([SUPPLEMENT.parent / "general.tsv"])
    assert evaluate(model, posts.texts, posts.labels).macro_recall > 0.84


def test_no_checked_sentence_is_in_the_supplement():
    trained = {text.casefold() for text in read_tables(SUPPLEMENT.glob("*.tsv")).texts}
    checked = [*CASES, *(case.text for case in behaviour_cases())]
    assert trained.isdisjoint(text.casefold() for text in checked)


def test_the_file_is_under_twenty_megabytes():
    assert SHIPPED.stat().st_size < 20e6
