"""The retrain worker's Prometheus metrics."""

from collections.abc import Mapping

from prometheus_client import Counter, Gauge

LABELS = Gauge("moodwire_labels", "Labels stored", ["label"])
NEW_LABELS = Gauge("moodwire_labels_new", "Changes to the labels since the last retrain")
UNREADABLE_LABELS = Counter("moodwire_labels_unreadable", "Records in the labels' topic that were no label")
RETRAINS = Counter("moodwire_retrains", "Attempts to retrain", ["result"])
RETRAIN_SECONDS = Gauge("moodwire_retrain_seconds", "How long the last attempt took")

# From zero, or Prometheus would not see the first of each as an increase.
for result in ("promoted", "refused", "failed"):
    RETRAINS.labels(result)


def note_labels(by_label: Mapping[str, int], new: int) -> None:
    for label, count in by_label.items():
        LABELS.labels(label).set(count)
    NEW_LABELS.set(new)
