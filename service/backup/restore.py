"""Adds a backup to what Redis holds. Nothing is deleted, and it is safe to repeat after an interruption.

Every write is conditional on what was read, so the roles may run meanwhile.
"""

import time

import msgspec

from consumers.store import alerts, campaigns
from consumers.store import labels as stored_labels
from consumers.store.backup import Hash, Snapshot, add_label_positions
from consumers.store.config import claim_store, read_config
from consumers.store.connection import Store
from consumers.store.fitness import check_server
from consumers.store.topics import Topics, change_topics
from consumers.store.transaction import Transaction
from consumers.topics.checks import check_definition
from consumers.topics.editing import compare_topics
from consumers.topics.topic import ALL, Topic, TopicSettings, defined
from service.alerting.incidents import Incident
from service.backup.merge import Merged, merge
from service.backup.restore_models import check_models, restore_history, restore_models
from service.retraining.labels import DECODER, LABELS_PER_TRANSACTION, Label, write_labels


def restore(store: Store, saved: Snapshot, overwrite: bool = False) -> dict[str, Merged]:
    """With `overwrite`, the backup wins wherever both have a version of the same thing."""
    topics = {name: msgspec.json.decode(topic, type=Topic) for name, topic in saved.topics.items()}
    topics.pop(ALL.name, None)
    for topic in topics.values():
        if topic.rule:
            check_definition(topic.name, _definition(topic))
    check_models(saved)
    check_server(store)
    # Left unclaimed otherwise, so that running consumers still notice an emptied Redis by themselves.
    if saved.generated or read_config(store).epoch:
        claim_store(store, saved.generated)

    report = {
        "topics": _restore_topics(store, topics, overwrite),
        "campaigns": _restore_campaigns(store, saved.campaigns, overwrite),
        "silences": _restore_silences(store, saved.silences),
        "incidents": _restore_incidents(store, saved.incidents, overwrite),
    }
    report["models"], report["active_model"] = restore_models(store, saved, overwrite)
    report["labels"] = _restore_labels(store, saved, overwrite)
    restore_history(store, saved)
    return report


def _definition(topic: Topic) -> TopicSettings:
    return TopicSettings(rule=topic.rule, neutral_words=topic.neutral_words)


def _restore_topics(store: Store, saved: Topics, overwrite: bool) -> Merged:
    """A topic is dated from now, because Redis has not been counting it: a backfill fills its past."""
    merged = Merged()

    def change(stored: Topics) -> Topics:
        nonlocal merged
        of_settings = {name for name, topic in stored.items() if topic.owner == "settings"}
        # Once a settings file has spoken, it alone says which topics it has.
        wanted = {name: topic for name, topic in saved.items() if topic.owner == "user" or not of_settings}
        merged = merge(
            {name: _definition(topic) for name, topic in wanted.items()},
            {name: _definition(topic) for name, topic in stored.items()},
            lambda name: overwrite and name not in of_settings,
        )
        now = time.time()
        for name in merged.written:
            topic = saved[name]
            blank = Topic(name, "", topic.owner, created_at=now, changed_at=now)
            stored[name] = defined(name, _definition(topic), topic.owner, stored.get(name, blank), now)
        return stored

    change_topics(store, change)
    compare_topics(store, [name for name, topic in saved.items() if topic.compared_since is not None])
    return merged


def _restore_campaigns(store: Store, saved: Hash, overwrite: bool) -> Merged:
    wanted = {name: campaign.decode() for name, campaign in saved.items()}
    while True:
        stored = {name: found for name in saved if (found := campaigns.read_campaign(store, name))}
        merged = merge(wanted, stored, lambda _: overwrite)
        before = {name: stored.get(name) for name in merged.written}
        if campaigns.swap_campaigns(store, before, {name: wanted[name] for name in before}):
            return merged


def _restore_silences(store: Store, saved: Hash) -> Merged:
    """A silence is never edited, so Redis either has it or doesn't."""
    stored = set(alerts.read_silences(store))
    missing = {identity: silence for identity, silence in saved.items() if silence not in stored}
    alerts.change_silences(store, missing)
    return Merged(added=list(missing))


def _restore_incidents(store: Store, saved: Hash, overwrite: bool) -> Merged:
    stored = {msgspec.json.decode(each, type=Incident).id: each for each in alerts.read_resolved(store, 0)}
    merged, transaction = merge(saved, stored, lambda _: overwrite), Transaction(store)
    for identity in merged.written:
        end = msgspec.json.decode(saved[identity], type=Incident).resolved_at
        alerts.write_resolved(transaction, identity, saved[identity], end or 0)
    transaction.commit()
    return merged


def _restore_labels(store: Store, saved: Snapshot, overwrite: bool) -> Merged:
    keys, merged = list(saved.labels), Merged()
    for first in range(0, len(keys), LABELS_PER_TRANSACTION):
        batch = {
            key: DECODER.decode(saved.labels[key]) for key in keys[first : first + LABELS_PER_TRANSACTION]
        }
        merged.extend(_restore_batch(store, batch, overwrite))
    transaction = Transaction(store)
    add_label_positions(transaction, saved.label_positions)
    transaction.commit()
    return merged


def _restore_batch(store: Store, saved: dict[str, Label], overwrite: bool) -> Merged:
    """The later label of a text wins."""
    while True:
        found = zip(saved, stored_labels.read_labels(store, list(saved)), strict=True)
        stored = {key: DECODER.decode(label) for key, label in found if label}
        later = {key for key, label in stored.items() if label.at >= saved[key].at and not overwrite}
        merged = merge(
            {key: label.label for key, label in saved.items()},
            {key: label.label for key, label in stored.items()},
            (saved.keys() - later).__contains__,
        )
        transaction = Transaction(store)
        write_labels(store, transaction, [(key, saved[key]) for key in merged.written], not overwrite)
        if transaction.commit():
            return merged
