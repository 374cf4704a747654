import pytest

from consumers.pipeline import shared_model
from consumers.pipeline.shared_model import offer_base
from consumers.store.announcement import announce, count_ready
from consumers.store.config import read_config
from consumers.store.models import MAX_MODELS, Entry, add_model, read_entries, read_swaps
from consumers.store.transaction import Transaction
from consumers.timeline import summarise
from models.errors import MoodwireError
from service.retraining.promotion import promote, push, roll_back
from service.retraining.registry import read_registry
from tests.support.labelling import small_model
from tests.support.stack import HAPPY, Stack, empty, post, settings_for


@pytest.fixture
def stack(redis_url, monkeypatch):
    # These consumers have no thread that would answer an announcement.
    monkeypatch.setattr("consumers.pipeline.standby.PATIENCE_SECONDS", 0)
    return Stack(settings_for(redis_url)).feed()


def active(stack):
    return read_config(stack.store).model


def activated(stack, number):
    push(stack.store, small_model(number))
    promote(stack.store, small_model(number).version)
    return small_model(number).version


def restarted(stack, path=None):
    model = stack.settings.model.model_copy(update={"path": path})
    return Stack(stack.settings.model_copy(update={"model": model})).feed()


def negative_and_positive(stack):
    return summarise(stack.store, ["all"]).counts[0, [0, 2]].tolist()


def damage(stack, version):
    transaction = Transaction(stack.store)
    add_model(transaction, Entry(version, "pushed", 0, 0), small_model().file[:-1])
    transaction.commit()


def test_an_announced_model_is_taken_up_with_no_load_in_the_loop_and_no_refusal(stack, monkeypatch):
    announce(stack.store, small_model().file)
    stack.consumer.standby.check()
    assert count_ready(stack.store) == 1
    assert negative_and_positive(stack.feed([post(HAPPY, 1)])) == [0, 1]
    activated(stack, 0)
    monkeypatch.setattr(shared_model, "parse_model", None)
    stack.records += [post(HAPPY, 2)]
    assert stack.consumer.step()
    assert negative_and_positive(stack) == [1, 1]


def test_a_consumer_that_missed_the_announcement_is_refused_and_counts_the_batch_once(stack):
    activated(stack, 0)
    stack.records += [post(HAPPY)]
    assert not stack.consumer.step()
    assert negative_and_positive(stack.feed()) == [1, 0]


def test_a_damaged_announcement_is_not_taken_up(stack):
    announce(stack.store, b"not a model")
    with pytest.raises(MoodwireError, match="announced model"):
        stack.consumer.standby.check()
    assert (stack.consumer.standby.loaded, count_ready(stack.store)) == (None, 0)


def test_a_damaged_model_cannot_be_promoted(stack):
    before = active(stack)
    damage(stack, "bad")
    with pytest.raises(MoodwireError, match="cut short"):
        promote(stack.store, "bad")
    assert active(stack) == before


def test_a_start_that_finds_the_active_model_damaged_goes_back_one_and_not_to_the_base(stack):
    base, first, second = active(stack), activated(stack, 1), activated(stack, 2)
    damage(stack, second)
    assert active(restarted(stack)) == first
    assert read_registry(stack.store).previous == base


def test_a_promoted_model_is_written_back_to_an_emptied_redis_with_its_base(stack):
    base, version = active(stack), activated(stack, 0)
    empty(stack.feed().store)
    assert active(stack.feed()) == version
    assert read_entries(stack.store).keys() == {base, version}


def test_a_changed_path_takes_effect_once_and_a_restart_undoes_no_choice(stack, tmp_path):
    pushed = activated(stack, 1)
    assert active(restarted(stack)) == pushed
    (path := tmp_path / "own.model").write_bytes(small_model(2).file)
    assert active(restarted(stack, path)) == small_model(2).version
    roll_back(stack.store)
    assert active(restarted(stack, path)) == pushed


def test_a_new_shipped_model_replaces_the_old_one_but_not_a_promoted_one(stack):
    offer_base(stack.store, small_model(1), named=False)
    assert active(stack) == small_model(1).version
    pushed = activated(stack, 2)
    offer_base(stack.store, small_model(3), named=False)
    assert (active(stack), read_config(stack.store).base_model) == (pushed, small_model(3).version)


def test_rollbacks_walk_back_and_are_recorded(stack):
    base, first, second = active(stack), activated(stack, 1), activated(stack, 2)
    for expected in first, base:
        roll_back(stack.store)
        assert active(stack) == expected
    with pytest.raises(MoodwireError, match="no earlier model"):
        roll_back(stack.store)
    swaps = read_swaps(stack.store)
    assert [swap.previous for swap in swaps] == [first, second, first, base]
    assert swaps[0].at > swaps[-1].at > 0


def test_the_registry_is_bounded_and_keeps_the_active_previous_and_base_models(stack):
    kept = {active(stack), activated(stack, 1), activated(stack, 2)}
    for number in range(3, 15):
        push(stack.store, small_model(number))
    versions = read_entries(stack.store).keys()
    assert versions == kept | {small_model(number).version for number in range(8, 15)}
    with stack.store.redis() as client:
        assert len(client.keys(stack.store.key("model:*"))) == MAX_MODELS
