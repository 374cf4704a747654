"""A live source's Prometheus metrics."""

from collections.abc import Iterator
from typing import Any

from prometheus_client import Counter, Gauge
from prometheus_client.core import Metric
from prometheus_client.registry import Collector

from service.ingest.live.feed import Fault


class LiveMetrics(Collector):
    def __init__(self, source: str) -> None:
        self._source = source
        self._families: list[Counter | Gauge] = []
        self.connected = self._add(Gauge, "connected", "1 while the stream is open")
        self.received = self._add(Counter, "received", "Records read from the service")
        self.delivered = self._add(Counter, "delivered", "Records that Kafka or Redis acknowledged")
        self.gaps = self._add(Counter, "gaps", "Interruptions that the service could not replay")
        self.buffered_bytes = self._add(Gauge, "buffered_bytes", "Read, and waiting for delivery")
        self.freshness = self._add(Gauge, "freshness_seconds", "Since the last record, or the start")
        self.cursor = self._add(Gauge, "cursor_timestamp_seconds", "How far the stream is delivered")
        disconnects = Counter(
            "moodwire_live_disconnects", "Lost or failed connections", ["source", "reason"], registry=None
        )
        self._families.append(disconnects)
        self.disconnects = {fault: disconnects.labels(source, fault.value) for fault in Fault}

    def collect(self) -> Iterator[Metric]:
        for family in self._families:
            yield from family.collect()

    def _add(self, kind: type[Counter | Gauge], name: str, meaning: str) -> Any:
        self._families.append(kind(f"moodwire_live_{name}", meaning, ["source"], registry=None))
        return self._families[-1].labels(self._source)
