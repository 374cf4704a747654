import random
from functools import partial
from itertools import chain

import pytest

from consumers.buckets import HOUR
from consumers.insights import sampling
from consumers.insights.drivers import read_drivers
from models.labels import NEGATIVE
from models.model_file import load_model
from tests.support.stack import NOON, Stack, post, settings_for

THINGS = ["flight", "crew", "seat", "lounge", "meal", "wifi", "fare", "queue", "gate", "bag"]
BLAME = ["terrible", "awful", "horrible", "the worst", "so bad"]


def usual(chance, count, start):
    for _ in range(count):
        text = (
            f"acme {chance.choice(THINGS)} and {chance.choice(THINGS)} are {chance.choice(BLAME)}, I hate it"
        )
        yield post(text, at=start + chance.randrange(HOUR))


def drivers_of(redis_url, planted, before=300):
    chance = random.Random(5)
    posts = [
        *usual(chance, before, NOON - HOUR),
        *usual(chance, 300, NOON),
        *(post(text) for text in planted),
    ]
    stack = Stack(settings_for(redis_url)).feed(posts)
    return read_drivers(stack.store, load_model(None), "all", NEGATIVE, NOON, NOON + HOUR)


VARIED = [
    sentence.format(blame)
    for sentence in ("acme checkout is {}", "{}, the checkout failed again", "can't get past checkout, {}")
    for blame in BLAME
]


@pytest.mark.parametrize("planted", [VARIED * 3, ["the new acme checkout keeps failing, disgusting"] * 80])
def test_a_planted_complaint_is_among_the_top_three_and_the_merely_frequent_are_not(redis_url, planted):
    drivers = drivers_of(redis_url, planted)
    [checkout] = [driver for driver in drivers[:3] if driver.term == "checkout"]
    assert (checkout.share, checkout.share_before) == (
        pytest.approx(len(planted) / (300 + len(planted)), abs=0.03),
        0,
    )
    assert not {"acme", "hate"} & {driver.term for driver in drivers}


def test_a_set_phrase_stands_for_its_words_and_a_hashtag_keeps_its_sign(redis_url):
    planted = [f"{blame} customer service at the {thing} #AcmeFail" for blame in BLAME for thing in THINGS]
    assert {driver.term for driver in drivers_of(redis_url, planted)[:2]} == {"customer service", "#acmefail"}


def test_an_empty_range_has_no_drivers(redis_url):
    stack = Stack(settings_for(redis_url)).feed([post("hello")])
    assert read_drivers(stack.store, load_model(None), "all", NEGATIVE, 0, NOON) == []


def test_a_negated_word_keeps_its_negator_and_steady_talk_has_no_drivers(redis_url):
    assert drivers_of(redis_url, []) == []
    planted = [f"{blame}, I am not happy with {number}" for blame in BLAME for number in range(10)]
    assert drivers_of(redis_url, planted)[0].term == "not happy"


def test_a_dip_late_in_a_large_archive_is_still_explained(redis_url, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_SAVED", 1500)
    # The same sample in every run, however slow the machine.
    monkeypatch.setattr(sampling, "EARNED_A_SECOND", 0)
    monkeypatch.setattr(sampling.np.random, "default_rng", partial(sampling.np.random.default_rng, 6))
    chance = random.Random(6)
    hours = [usual(chance, 100, NOON + hour * HOUR) for hour in range(-199, 1)]
    planted = [post(f"{text} {number}", at=NOON + 600) for text in VARIED for number in range(8)]
    stack = Stack(settings_for(redis_url, consumer={"batch_records": 2050}))
    stack.feed([*chain(*hours), *planted])
    drivers = read_drivers(
        stack.store, load_model(None), "all", NEGATIVE, NOON, NOON + HOUR, (NOON - 9 * HOUR, NOON)
    )
    assert "checkout" in [driver.term for driver in drivers[:3]]


def test_a_quiet_topic_is_compared_with_a_longer_past_and_its_usual_complaint_is_no_driver(redis_url):
    past = [post(f"terrible delay again {n}", at=NOON - n * 1200) for n in range(1, 100)]
    calm = [post(f"a lovely flight {n}", at=NOON + n) for n in range(30)]
    dip = [post(f"terrible delay {'at checkout' * (n % 2)} {n}", at=NOON + n) for n in range(12)]
    stack = Stack(settings_for(redis_url)).feed([*past, *calm, *dip])
    [driver] = read_drivers(stack.store, load_model(None), "all", NEGATIVE, NOON, NOON + HOUR)
    assert (driver.term, driver.against_other_labels) == ("checkout", False)
