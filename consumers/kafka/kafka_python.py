"""The Kafka client, on kafka-python."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from kafka import (
    ConsumerRebalanceListener,
    KafkaAdminClient,
    KafkaConsumer,
    OffsetAndMetadata,
    TopicPartition,
    errors,
)

from consumers.kafka.client import (
    FETCH_BYTES,
    FETCH_WAIT_MS,
    METADATA_SECONDS,
    NO_EPOCH,
    PARTITION_FETCH_BYTES,
    REQUEST_SECONDS,
    OutOfRange,
    Partition,
    Records,
    TopicFacts,
)
from consumers.kafka.diagnosis import credentials_refused, denied, unreachable
from consumers.kafka.kafka_python_fetching import adjust
from consumers.kafka.settings import KafkaSettings, connection_options
from models.errors import MoodwireError

REQUEST_MS = REQUEST_SECONDS * 1000
LASTING_ERRORS = (
    errors.AuthorizationError,
    errors.KafkaConfigurationError,
    errors.UnsupportedCodecError,
    errors.UnsupportedSaslMechanismError,
)


@contextmanager
def kafka_errors(settings: KafkaSettings) -> Iterator[None]:
    """kafka-python's errors leave the block as an Outage, or as a MoodwireError if waiting won't help."""
    try:
        yield
    except (errors.TopicAuthorizationFailedError, errors.GroupAuthorizationFailedError) as error:
        raise denied(settings, isinstance(error, errors.GroupAuthorizationFailedError)) from error
    except errors.SaslAuthenticationFailedError as error:
        if settings.sasl_mechanism == "OAUTHBEARER":  # a new token may do
            raise unreachable(settings, error) from error
        raise MoodwireError(
            f"Kafka at {settings.bootstrap_servers} {credentials_refused(settings)}"
        ) from error
    except LASTING_ERRORS as error:
        raise MoodwireError(
            f"Kafka at {settings.bootstrap_servers} can't be used with these settings: {error}"
        ) from error
    except errors.KafkaError as error:
        raise unreachable(settings, error) from error


def admin_client(options: Mapping[str, Any]) -> Any:
    """kafka.options may hold some that only a consumer knows, which are left out."""
    known = {key: value for key, value in options.items() if key in KafkaAdminClient.DEFAULT_CONFIG}
    return KafkaAdminClient(**{"request_timeout_ms": REQUEST_MS} | known)


def topic_facts(admin: Any, topic: str) -> TopicFacts | None:
    [described] = admin.describe_topics([topic])
    fault = errors.for_code(described["error_code"])
    if fault is errors.UnknownTopicOrPartitionError:
        return None
    if fault is not errors.NoError:
        raise fault(topic)
    return TopicFacts(str(described.get("topic_id") or "").replace("-", ""), len(described["partitions"]))


class KafkaPythonClient(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self, settings: KafkaSettings) -> None:
        self.rebalances = 0
        self._settings = settings
        session_ms = int(settings.session_timeout_seconds * 1000)
        shared = {
            "client_id": "moodwire",
            "bootstrap_timeout_ms": REQUEST_MS,
            "reconnect_backoff_max_ms": 2000,
        }
        shared |= connection_options(settings)
        tunable = {
            "session_timeout_ms": session_ms,
            "heartbeat_interval_ms": min(session_ms // 3, 1500),
            "fetch_max_wait_ms": FETCH_WAIT_MS,
            "fetch_max_bytes": FETCH_BYTES,
            "max_partition_fetch_bytes": PARTITION_FETCH_BYTES,
            "metadata_max_age_ms": METADATA_SECONDS * 1000,
            "metrics_enabled": False,
        }
        fixed = {
            "group_id": settings.group_id,
            "enable_auto_commit": False,
            "auto_offset_reset": "none",
            "isolation_level": "read_committed",
            "allow_auto_create_topics": False,
        }
        with kafka_errors(settings), ExitStack() as on_failure:
            # A connection of its own, because the consumer's answers wait behind its long fetches.
            self._admin = admin_client(shared)
            on_failure.callback(self._admin.close)
            self._consumer = KafkaConsumer(**tunable | shared | fixed)
            on_failure.pop_all()
            # The library takes this option, but doesn't pass it on to the part that asks for metadata.
            self._consumer._manager.cluster.config["allow_auto_create_topics"] = False
            adjust(self._consumer._fetcher)
            self._consumer.subscribe(list(settings.topics), listener=self)

    def on_partitions_revoked(self, revoked: Iterable[TopicPartition]) -> None:
        self.rebalances += 1
        # A join that new metadata began is forgotten if a poll times out during it, and the member then
        # stalls for good. This flag makes the next poll finish it.
        self._consumer._coordinator.request_rejoin()

    def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        self.rebalances += 1
        for partition in assigned:
            self._consumer.pause(partition)
            # Without some position it would look up the group's committed offset, or raise.
            self._consumer.seek(partition, 0)
        self.rebalances += 1

    def poll(self, seconds: float, limit: int) -> dict[Partition, Records]:
        with kafka_errors(self._settings):
            try:
                polled = self._consumer.poll(timeout_ms=seconds * 1000, max_records=limit)
            except errors.OffsetOutOfRangeError as error:
                raise OutOfRange({Partition(*partition): None for partition in error.args[0]}) from error
            except errors.LogTruncationError as error:
                cuts = error.divergent_offsets.items()
                raise OutOfRange(
                    {Partition(*partition): cut and cut.offset for partition, cut in cuts}
                ) from error
        return {
            Partition(*partition): Records(
                [record.value for record in records],
                [record.offset for record in records],
                [record.timestamp for record in records],
            )
            for partition, records in polled.items()
        }

    def assigned(self) -> list[Partition]:
        return sorted(Partition(*partition) for partition in self._consumer.assignment())

    def seek(self, partition: Partition, offset: int, leader_epoch: int = NO_EPOCH) -> None:
        # A rebalance may just have taken the partition; `rebalances` then shows it.
        with suppress(ValueError, KeyError):
            # The public `seek` takes no epoch.
            self._states[TopicPartition(*partition)].seek(OffsetAndMetadata(offset, "", leader_epoch))
            self._consumer.resume(TopicPartition(*partition))

    def position(self, partition: Partition) -> int | None:
        # The public `position()` may block, and raises a truncation that `poll` must see.
        state = self._states.get(TopicPartition(*partition))
        return state.position.offset if state and state.position else None

    def leader_epoch(self, partition: Partition) -> int:
        state = self._states.get(TopicPartition(*partition))
        return int(state.position.leader_epoch) if state and state.position else NO_EPOCH

    @property
    def _states(self) -> Any:
        return self._consumer._subscription.assignment

    def high_water(self, partition: Partition) -> int | None:
        with suppress(errors.IllegalStateError, KeyError):
            high_water: int | None = self._consumer.highwater(TopicPartition(*partition))
            return high_water
        return None

    def bounds(self, partitions: list[Partition]) -> dict[Partition, tuple[int, int]]:
        asked = [TopicPartition(*partition) for partition in partitions]
        with kafka_errors(self._settings):
            firsts = self._consumer.beginning_offsets(asked, REQUEST_MS)
            ends = self._consumer.end_offsets(asked, REQUEST_MS)
        return {Partition(*partition): (firsts[partition], ends[partition]) for partition in asked}

    def offsets_at(self, partitions: list[Partition], time_ms: int) -> dict[Partition, int | None]:
        with kafka_errors(self._settings):
            found = self._consumer.offsets_for_times(
                {TopicPartition(*p): time_ms for p in partitions}, REQUEST_MS
            )
        return {Partition(*partition): first and first.offset for partition, first in found.items()}

    def facts(self, topic: str) -> TopicFacts | None:
        with kafka_errors(self._settings):
            return topic_facts(self._admin, topic)

    def commit(self, offsets: Mapping[Partition, int]) -> None:
        with suppress(errors.KafkaError):
            self._consumer.commit_async(
                {
                    TopicPartition(*partition): OffsetAndMetadata(offset, "", -1)
                    for partition, offset in offsets.items()
                }
            )

    def close(self) -> None:
        with suppress(errors.KafkaError):
            self._consumer.close(autocommit=False, timeout_ms=2000)
        self._admin.close()
