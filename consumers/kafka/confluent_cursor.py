"""Where a partition stands in confluent-kafka's messages, and whether its log was cut before that.

librdkafka checks a leader epoch on `seek`, but not on `assign`, and `seek` works only while it is fetching.
So we start with `assign`, and ask for the check when the messages give cause for doubt.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from itertools import filterfalse
from typing import Any

from confluent_kafka import OFFSET_END, KafkaError, KafkaException, Message, TopicPartition

from consumers.kafka.client import NO_EPOCH, OutOfRange, Partition, Records

OUT_OF_RANGE = {KafkaError._AUTO_OFFSET_RESET, KafkaError.OFFSET_OUT_OF_RANGE, KafkaError._LOG_TRUNCATION}
NO_SUCH_TOPIC = {KafkaError.UNKNOWN_TOPIC_OR_PART, KafkaError._UNKNOWN_PARTITION, KafkaError._UNKNOWN_TOPIC}
CUT = re.compile(r"truncation detected.* broker end offset is (\d+)")  # given nowhere but in the message


class Check(Enum):
    NOT_ASKED = auto()
    WAITING = auto()  # an error stopped the fetching; it is begun again at the log's end, so as to ask
    ASKED = auto()


@dataclass
class Cursor:
    partition: Partition
    offset: int
    epoch: int
    check: Check = Check.NOT_ASKED
    is_fetching: bool = False

    def start(self) -> TopicPartition:
        """What to assign."""
        self.is_fetching = True
        if self.check is Check.WAITING:
            return TopicPartition(*self.partition, OFFSET_END)
        self.check = Check.NOT_ASKED  # assigning drops a question that is under way
        return TopicPartition(*self.partition, self.offset)

    def take(self, messages: list[Any], seek: Callable[[TopicPartition], None]) -> Records | None:
        """Moves past the partition's next messages. None if that is no move; may raise OutOfRange."""
        records = list(filterfalse(Message.error, messages))
        events = list(filter(Message.error, messages)) if len(records) < len(messages) else []
        if self.check is Check.WAITING or (records and self._may_ask and _epoch_of(records[0]) != self.epoch):
            seek(TopicPartition(*self.partition, self.offset, leader_epoch=self.epoch))
            self.check = Check.ASKED
            return None
        before = self.offset
        if records:
            self.offset, self.epoch = records[-1].offset() + 1, _epoch_of(records[-1])
            self.check = Check.NOT_ASKED
        for event in events:
            self._hear(event)
        if self.offset == before:
            return None
        return Records(
            list(map(Message.value, records)),
            [record.offset() for record in records],
            [time for _, time in map(Message.timestamp, records)],
        )

    @property
    def _may_ask(self) -> bool:
        return self.check is Check.NOT_ASKED and self.epoch != NO_EPOCH

    def _hear(self, event: Any) -> None:
        error = event.error()
        if error.code() == KafkaError._PARTITION_EOF:
            if event.offset() > self.offset:  # past transaction markers, whose epoch we never see
                self.offset, self.epoch = event.offset(), NO_EPOCH
        elif error.code() in OUT_OF_RANGE:
            cut = CUT.search(error.str())
            if cut or not self._may_ask:
                raise OutOfRange({self.partition: int(cut[1]) if cut else None})
            self.check, self.is_fetching = Check.WAITING, False
        else:
            raise_if_fault(error)


def raise_if_fault(error: KafkaError | None) -> None:
    """A missing topic is noticed, and reported, by the source."""
    if error and error.code() not in {KafkaError._PARTITION_EOF, *OUT_OF_RANGE, *NO_SUCH_TOPIC}:
        raise KafkaException(error)


def _epoch_of(record: Any) -> int:
    epoch = record.leader_epoch()
    return NO_EPOCH if epoch is None else int(epoch)
