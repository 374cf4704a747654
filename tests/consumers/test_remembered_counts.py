import random

import numpy as np
import pytest

from consumers.buckets import DAY, STORED_STEPS, floor_to
from consumers.remembered_counts import MAX_UPDATES, RememberedCounts
from consumers.store.counts import read_counts
from consumers.topics import editing
from consumers.topics.topic import TopicSettings
from tests.support.stack import ANGRY, HAPPY, NOON, Stack, empty, post, settings_for

NAMES = ["all", "acme"]
START = floor_to(NOON, DAY) - DAY


@pytest.fixture
def stack(redis_url):
    stack = Stack(settings_for(redis_url)).feed()
    editing.add_topic(stack.store, "acme", TopicSettings(rule="acme"))
    return stack.feed([post("acme")])


def agrees(remembered, store):
    with remembered.reading() as read:
        spans = [(NAMES, step, START, START + 2 * DAY) for step in STORED_STEPS]
        return all(np.array_equal(read(*span), read_counts(store, *span)) for span in spans)


def test_it_follows_new_and_late_posts(stack):
    chance, remembered = random.Random(0), RememberedCounts(stack.store)
    for _ in range(15):
        assert agrees(remembered, stack.store)
        for _ in range(chance.randint(1, 3)):
            stack.feed([post(chance.choice([HAPPY, f"acme {ANGRY}"]), at=NOON - chance.randrange(DAY))])


def flood(stack):
    for number in range(MAX_UPDATES + 5):
        stack.feed([post("acme", at=NOON - 60 * number)])


@pytest.mark.parametrize(
    "upset",
    [flood, lambda stack: empty(stack.store), lambda stack: editing.remove_topic(stack.store, "acme")],
)
def test_it_starts_again_when_updates_do_not_tell_the_whole_story(stack, upset):
    remembered = RememberedCounts(stack.store)
    assert agrees(remembered, stack.store)
    upset(stack)
    assert agrees(remembered, stack.store)
