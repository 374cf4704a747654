"""The short form of `make chaos`: every fault once, several at a time."""

import pytest

from tests.faults import faults
from tests.faults.oracle import WrongCounts
from tests.faults.rig import Rig

RECORDS_A_SECOND = 1000

WAVES = [
    [faults.pause_consumer, faults.abort_transaction, faults.drop_reply, faults.change_rule],
    [faults.join_consumer, faults.add_partition, faults.fail_over, faults.swap_model],
    [faults.leave_consumer, faults.fail_over_with_two_masters, faults.change_rule],
    [faults.restart_broker, faults.kill_redis],
    [faults.kill_broker, faults.fill_redis, faults.swap_model],
    [faults.restore_older_snapshot],
    [faults.empty_redis],
]


def test_the_short_form_holds_every_fault():
    listed = {fault for lane in faults.LANES for fault in lane} | {faults.ALONE}
    assert {fault for wave in WAVES for fault in wave} | {faults.kill_consumer} == listed


@pytest.mark.timeout(900)
def test_every_bucket_is_exact_through_every_fault(servers):
    with Rig(servers, seed=1, rate=RECORDS_A_SECOND) as rig:
        for number, wave in enumerate(WAVES):
            rig.wave(*wave, with_ids=number % 2 == 0)
        totals = rig.finish()
    assert all(totals[outcome] for outcome in ("posts", "duplicates", "skipped", "dead_letters"))


def test_every_bucket_is_exact_with_a_consumer_killed_again_and_again(servers):
    with Rig(servers, seed=2, rate=RECORDS_A_SECOND) as rig:
        for with_ids in (True, False, True):
            rig.wave(faults.kill_consumer, with_ids=with_ids)
        rig.finish()


@pytest.mark.parametrize(
    ("unchecked", "fault"), [("positions", faults.roll_back_unnoticed), ("config", faults.swap_model)]
)
def test_a_bug_planted_in_the_commit_check_fails_the_suite(servers, unchecked, fault):
    with Rig(servers, seed=3, rate=RECORDS_A_SECOND, module=f"tests.faults.planted {unchecked}") as rig:
        rig.load.with_ids = False
        rig.await_flow()
        with pytest.raises(WrongCounts):
            # A consumer that happens to reload just then needs no check.
            for _ in range(3):
                rig.wave(fault, with_ids=False)
