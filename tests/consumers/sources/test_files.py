import time

import pytest

from consumers.files.options import FileOptions
from consumers.sources import files
from consumers.status import read_status
from consumers.store.connection import Store
from consumers.store.dead_letters import read_dead_letters
from consumers.store.topics import read_topics
from consumers.timeline import summarise
from service.consuming import build_consumer
from tests.support.stack import empty, outcomes, post, settings_for, step_until


class Folder:
    def __init__(self, path, redis_url):
        self.path = path
        self.settings = settings_for(redis_url, consumer={"batch_records": 3})
        self.store = Store(self.settings.redis)

    def write(self, name, content):
        (self.path / name).write_bytes(content)

    def consumer(self, *names, **options):
        paths = [self.path / name for name in names]
        return build_consumer(
            self.settings,
            lambda stored: files.FileSource(paths, FileOptions(**options), stored, lambda *_: None),
        )

    def read(self, *names, **options):
        consumer = self.consumer(*names, **options)
        step_until(
            consumer,
            lambda: read_status(self.store, time.time()).lags == consumer.metrics.lags == {"files": 0},
        )
        consumer.close()
        return outcomes(self.store)


@pytest.fixture
def folder(tmp_path, redis_url, monkeypatch):
    monkeypatch.setattr(files, "READ_RECORDS", 4)
    return Folder(tmp_path, redis_url)


def lines(*numbers):
    """Posts with no id, so that only the file's position can keep them from counting twice."""
    return b"".join(post(f"post {number}") + b"\n" for number in numbers)


def test_a_file_read_again_or_renamed_counts_nothing_twice(folder):
    folder.write("a.jsonl", lines(*range(10)))
    folder.write("b.jsonl", lines(*range(10)))
    assert folder.read("a.jsonl") == folder.read("a.jsonl", "b.jsonl") == (10, 0, 0, 0)


def test_a_file_that_grew_resumes_and_its_shorter_copy_is_still_known(folder):
    folder.write("old.jsonl", lines(*range(6)))
    folder.write("new.jsonl", lines(*range(11)))
    assert folder.read("old.jsonl", "new.jsonl") == folder.read("old.jsonl", "new.jsonl") == (11, 0, 0, 0)


@pytest.mark.parametrize("other", [lines(*range(20, 30)), lines(0, 1, 2, 3, 4, 99, 6, 7), lines(0)])
def test_a_different_file_under_the_same_name_is_read_whole(folder, other):
    folder.write("a.jsonl", lines(*range(7)))
    folder.read("a.jsonl")
    folder.write("a.jsonl", other)
    assert folder.read("a.jsonl").posts == 7 + other.count(b"\n")


def test_a_last_line_that_was_half_written_is_read_once_it_is_whole(folder):
    folder.write("a.jsonl", lines(*range(5))[:-9])
    assert folder.read("a.jsonl") == (4, 0, 0, 1)
    assert read_dead_letters(folder.store)[0].position == "a.jsonl line 5"
    folder.write("a.jsonl", lines(*range(6)))
    assert folder.read("a.jsonl").posts == 6


def test_a_run_that_was_cut_short_resumes(folder):
    folder.write("a.jsonl", lines(*range(10)))
    folder.consumer("a.jsonl").step()
    assert outcomes(folder.store).posts == 3
    assert folder.read("a.jsonl").posts == 10


def test_files_share_one_window_of_ids(folder):
    folder.write("a.jsonl", post("one", 1) + b"\n" + post("two", 2))
    folder.write("b.jsonl", post("two", 2) + b"\n" + post("three", 3))
    assert folder.read("a.jsonl", "b.jsonl") == (3, 1, 0, 0)


def test_an_emptied_redis_is_filled_again(folder):
    folder.write("a.jsonl", lines(1, 2))
    consumer = folder.consumer("a.jsonl")
    step_until(consumer, lambda: consumer.metrics.lags == {"files": 0})
    empty(folder.store)
    step_until(consumer, lambda: outcomes(folder.store).posts == 2)


def test_a_topic_column_makes_and_fills_topics(folder):
    folder.write("a.csv", b"text,airline\nlate,Acme Air\nfine,Globex\nlost,Acme Air\nhello,\n")
    folder.read("a.csv", topic_column="airline")
    names = list(read_topics(folder.store))
    assert names == ["all", "Acme Air", "Globex"]
    assert summarise(folder.store, names).counts.sum(axis=1).tolist() == [4, 2, 1]
