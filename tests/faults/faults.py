"""The faults. Each takes the rig and a seeded generator, and has mended what it broke when it returns.

Faults of different lanes may run together.
"""

import shutil
import signal
import time
from functools import cache

from confluent_kafka.admin import AdminClient, NewPartitions
from redis import ResponseError

from consumers.pipeline.standby import prepare_consumers
from consumers.store.config import read_config
from consumers.store.models import Entry, activate_model, add_model
from consumers.store.topics import read_topic
from consumers.store.transaction import Transaction
from consumers.topics.editing import edit_topic
from consumers.topics.topic import TopicSettings
from models.model_file import dump_model
from tests.faults.load import ABORTED, BRANDS, invent_post, producer_for
from tests.faults.member import CLIENTS
from tests.faults.redis_group import MASTER_NAME, NEVER_DOWN_MS
from tests.faults.rig import PATIENCE_SECONDS, TOPICS, patiently, two_models
from tests.support.waiting import eventually

MOST_MEMBERS = 3
file_of = cache(dump_model)


def kill_consumer(rig, chance):
    """The oldest, so that the libraries take turns."""
    time.sleep(chance.random() / 5)
    victim = rig.members.pop(0)
    victim.kill()
    rig.start_member(victim.client)


def pause_consumer(rig, chance):
    """Until the others have taken its partitions and counted the records that it holds."""
    time.sleep(chance.random() / 5)
    rig.members.append(victim := rig.members.pop(0))
    victim.send_signal(signal.SIGSTOP)
    time.sleep(rig.settings.kafka.session_timeout_seconds)
    rig.await_flow()
    victim.send_signal(signal.SIGCONT)


def join_consumer(rig, chance):
    if len(rig.members) == MOST_MEMBERS:
        leave_consumer(rig, chance)
    rig.start_member(chance.choice(CLIENTS))


def leave_consumer(rig, chance):
    """One is started in its place if no other has its library."""
    leaver = rig.members.pop(0)
    assert leaver.stop() == 0, f"a {leaver.client} consumer did not stop cleanly"
    if all(member.client != leaver.client for member in rig.members):
        rig.start_member(leaver.client)


def add_partition(rig, chance):
    admin = AdminClient({"bootstrap.servers": rig.kafka.bootstrap_servers})
    partitions = rig.load.partitions + 1
    admin.create_partitions([NewPartitions(rig.topic, partitions)])[rig.topic].result()
    rig.load.spread_over(partitions)


def restart_broker(rig, chance):
    rig.kafka.stop()
    rig.kafka.start()


def kill_broker(rig, chance):
    time.sleep(chance.random() / 5)
    rig.kafka.kill()
    rig.kafka.start()


def abort_transaction(rig, chance):
    """Between two that are committed, and each open while other records pass it."""
    producer = producer_for(rig.kafka.bootstrap_servers, **{"transactional.id": rig.topic})
    producer.init_transactions(PATIENCE_SECONDS)
    for key in (None, ABORTED, None):
        producer.begin_transaction()
        for number in range(200):
            producer.produce(rig.topic, invent_post(chance), key, partition=number % rig.load.partitions)
        producer.flush()
        time.sleep(chance.random() / 2)
        (producer.abort_transaction if key else producer.commit_transaction)(PATIENCE_SECONDS)
        rig.sent_in_transactions += 0 if key else 200


def kill_redis(rig, chance):
    time.sleep(chance.random() / 5)
    rig.redis.master.kill()
    time.sleep(chance.random())
    rig.redis.master.start_under()


def restore_older_snapshot(rig, chance):
    master = rig.redis.master
    master.client.save()
    snapshot = (master.folder / "dump.rdb").read_bytes()
    _await_commits(master)
    time.sleep(chance.random())
    master.kill()
    shutil.rmtree(master.folder / "appendonlydir")
    (master.folder / "appendonly.aof").write_bytes(snapshot)
    master.start_under()


def roll_back_unnoticed(rig, chance):
    """Redis loses its last commits with no connection broken, so only the commit check can tell."""
    master = rig.redis.master
    master.client.eval(
        "for _, key in ipairs(redis.call('KEYS', '*')) do redis.call('COPY', key, key, 'DB', 1) end", 0
    )
    _await_commits(master)
    time.sleep(1)
    master.client.swapdb(0, 1)
    master.client.eval("redis.call('SELECT', 1) redis.call('FLUSHDB')", 0)


def empty_redis(rig, chance):
    """The consumers must write back the rules and the model. See ALONE."""
    before = rig.check().eras[-1]
    rig.redis.master.client.flushall()
    rig.await_flow()
    after = rig.check().eras[-1]
    assert (after.rules, after.model) == (before.rules, before.model)


def fail_over(rig, chance):
    """The master dies with commits that its replica never got."""
    group = rig.redis
    group.replica.client.config_set("masterauth", "cut off")
    group.master.client.client_kill_filter(_type="replica")
    _await_commits(group.master, seconds=2)
    group.master.kill()
    group.sentinel.ask("SET", MASTER_NAME, "down-after-milliseconds", 1500)
    group.await_promotion()
    group.sentinel.ask("SET", MASTER_NAME, "down-after-milliseconds", NEVER_DOWN_MS)
    group.master.client.config_set("masterauth", "")
    group.replica.start_under(group.master)


def fail_over_with_two_masters(rig, chance):
    """The old master lives, and takes commits until Sentinel turns it into a replica."""

    def begun():
        try:
            return rig.redis.sentinel.ask("FAILOVER", MASTER_NAME)
        except ResponseError:  # it has not yet heard from the replica
            return False

    eventually(begun, PATIENCE_SECONDS)
    rig.redis.await_promotion()
    rig.redis.await_replica()


def fill_redis(rig, chance):
    client = rig.redis.master.client
    client.config_resetstat()
    client.config_set("maxmemory", 1)
    eventually(lambda: "errorstat_OOM" in client.info("errorstats"), PATIENCE_SECONDS)
    time.sleep(chance.random())
    client.config_set("maxmemory", 0)


def drop_reply(rig, chance):
    proxy = rig.redis.master.proxy
    proxy.dropping = True
    eventually(lambda: not proxy.dropping, PATIENCE_SECONDS)


def swap_model(rig, chance):
    """Half of the time the consumers are told beforehand."""
    announced = chance.random() < 0.5

    def swap():
        active = read_config(rig.store).model
        [other] = [model for model in two_models() if model.version != active]
        file, transaction = file_of(other), Transaction(rig.store)
        if announced:
            prepare_consumers(rig.store, file)
        add_model(transaction, Entry(other.version, "pushed", len(file), time.time()), file)
        activate_model(transaction, other.version, active, "a fault", time.time())
        return transaction.commit()

    time.sleep(chance.random() / 2)
    patiently(swap)


def change_rule(rig, chance):
    name = chance.choice(TOPICS)
    rule = patiently(lambda: read_topic(rig.store, name)).rule
    other = chance.choice([brand for brand in BRANDS if brand != rule])
    time.sleep(chance.random() / 2)
    patiently(lambda: edit_topic(rig.store, name, TopicSettings(rule=other)))


def _await_commits(node, seconds=PATIENCE_SECONDS):
    """Until records have been counted, or for so many seconds, as another fault may be stopping them."""

    def additions():
        return node.client.info("commandstats").get("cmdstat_hincrby", {}).get("calls", 0)

    before, deadline = additions(), time.monotonic() + seconds
    while additions() < before + 10 and time.monotonic() < deadline:
        time.sleep(0.05)


LANES = [
    [*[kill_consumer] * 3, *[pause_consumer] * 2, join_consumer, leave_consumer],
    [add_partition, restart_broker, kill_broker, *[abort_transaction] * 2],
    [
        kill_redis,
        restore_older_snapshot,
        fail_over,
        fail_over_with_two_masters,
        fill_redis,
        *[drop_reply] * 2,
    ],
    [*[swap_model] * 2, *[change_rule] * 3],
]
# Consumers that start or wake in an emptied Redis may change the versions, and would leave no note of it.
ALONE = empty_redis
