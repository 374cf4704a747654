"""Kafka to Redis with Quix Streams and VADER, through a batching sink."""

import sys
import uuid

from quixstreams import Application
from quixstreams.sinks import BatchingSink, SinkBatch
from stream_job import Counts
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

servers, topic, redis_url, topics_json, state_folder = sys.argv[1:]
counts = Counts(redis_url, topics_json)
analyser = SentimentIntensityAnalyzer()


class RedisCounts(BatchingSink):
    def write(self, batch: SinkBatch) -> None:
        counts.add([item.value for item in batch])


def score(post: dict[str, str]) -> tuple[str, str, str]:
    compound = analyser.polarity_scores(post["text"])["compound"]
    label = "positive" if compound >= 0.05 else "negative" if compound <= -0.05 else "neutral"
    return post["text"].lower(), post["created_at"], label


app = Application(
    broker_address=servers,
    consumer_group=uuid.uuid4().hex,
    auto_offset_reset="earliest",
    commit_interval=0.5,
    state_dir=state_folder,
    loglevel="WARNING",
)
app.dataframe(app.topic(topic)).apply(score).sink(RedisCounts())
app.run()
