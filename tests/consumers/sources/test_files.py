import time

import pytest

from consumers.backfill.replay import FileReplay
from consumers.files.options import FileOptions
from consumers.sources import file_positions, files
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
    for module in (files, file_positions):
        monkeypatch.setattr(module, "READ_RECORDS", 4)
    monkeypatch.setattr(files, "IDLE_POLL_SECONDS", 0.01)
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


@pytest.mark.parametrize(
    ("name", "rows"),
    [("a.csv", b"text,brand\n" + b'"late, again",acme\n' * 6), ("a.txt", b"late, and late again\n" * 6)],
)
def test_a_half_written_row_of_any_kind_does_not_make_the_file_new(folder, name, rows):
    folder.write(name, rows[:-9])
    folder.read(name)
    folder.write(name, rows)
    assert folder.read(name).records == 7


SHEET = b"text,date,brand\n" + b"late,2026-01-02 10:00,acme\n" * 6
OBJECTS = b'{"text": "late", "created_at": "2026-01-02 10:00", "brand": "acme"}\n' * 6


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.csv", SHEET, {"timezone": "Asia/Tokyo", "topic_column": "brand"}),
        ("a.jsonl", OBJECTS, {"timezone": "Asia/Tokyo", "topic_column": "brand"}),
        ("a.jsonl", OBJECTS + b'{"text": "caf\xe9"}\n', {"encoding": "cp1252"}),
    ],
    ids=["table", "JSON", "encoding"],
)
def test_other_options_count_nothing_twice_and_say_so(folder, caplog, name, content, options):
    folder.write(name, content)
    assert folder.read(name).posts == folder.read(name).posts == 6
    assert "other options" not in caplog.text
    assert folder.read(name, **options).posts == 6
    assert "rows were counted with other options" in caplog.text
    paths = [folder.path / name]
    assert FileReplay(paths, FileOptions()).retains(folder.store, 0)
    assert not FileReplay(paths, FileOptions(**options)).retains(folder.store, 0)


def test_a_file_that_gave_no_post_is_read_again_with_the_right_options(folder):
    folder.write("a.jsonl", b'{"said": "late"}\n' * 5)
    assert folder.read("a.jsonl") == folder.read("a.jsonl") == (0, 0, 0, 5)
    assert (
        folder.read("a.jsonl", text_column="said")
        == folder.read("a.jsonl", text_column="said")
        == (5, 0, 0, 5)
    )
    assert FileReplay([folder.path / "a.jsonl"], FileOptions(text_column="said")).retains(folder.store, 0)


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


def test_no_topic_in_a_column_is_lost_to_the_way_its_name_is_written(folder):
    cells = ["Acme; Globex", "Globex;", "Delta/KLM", '"Big\nAir"', "x" * 100]
    folder.write("a.csv", "".join(["text,airline\n", *(f"late,{cell}\n" for cell in cells)]).encode())
    folder.read("a.csv", topic_column="airline")
    names = ["Acme", "Globex", "Delta-KLM", "Big Air", "x" * 80]
    assert summarise(folder.store, names).counts.sum(axis=1).tolist() == [1, 2, 1, 1, 1]
