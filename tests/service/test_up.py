import os
import signal
import sys
from contextlib import contextmanager, suppress

import httpx
import pytest

from consumers.files.options import FileOptions
from models.errors import MoodwireError
from models.kernels import ROOT
from service.local.child import Child
from service.local.server import free_port
from service.settings import Settings
from service.up import UpOptions
from service.up import up as run_up
from tests.support.stack import ANGRY, HAPPY, post
from tests.support.waiting import eventually


@contextmanager
def up(folder, *arguments):
    """Yields the API once all is read, and expects a clean stop."""
    port = free_port()
    command = [sys.executable, "-m", "service", "up", "--port", str(port), *arguments]
    with (
        Child(command, cwd=folder, env=os.environ | {"PYTHONPATH": str(ROOT)}) as child,
        httpx.Client(base_url=f"http://127.0.0.1:{port}/api/v1/", timeout=60) as api,
    ):

        def caught_up():
            assert child.poll() is None
            with suppress(httpx.TransportError):
                return api.get("status").json()["caught_up"]

        eventually(caught_up, 180)
        yield api
        child.send_signal(signal.SIGTERM)
        assert child.wait(60) == 0


def counts(api, topic):
    summary = api.get(f"topics/{topic}/summary").json()
    return summary["negative"], summary["positive"]


def test_up_counts_a_file_fills_a_new_topic_and_after_a_restart_reads_only_what_was_added(tmp_path):
    file = tmp_path / "posts.jsonl"
    file.write_bytes(b"\n".join([post(f"acme {ANGRY}"), post(f"globex {HAPPY}"), b""]))
    (tmp_path / "moodwire.toml").write_text('[topics.acme]\nrule = "acme"')
    with up(tmp_path, file) as api:
        assert (counts(api, "all"), counts(api, "acme")) == ((1, 1), (1, 0))
        assert 'moodwire_records_total{outcome="posts"} 2' in api.get(api.base_url.join("/metrics")).text
        api.post("topics", json={"name": "globex", "rule": "globex"}).raise_for_status()
        eventually(lambda: not api.get("topics/globex").json()["needs_backfill"])
        assert counts(api, "globex") == (0, 1)
        with pytest.raises(MoodwireError, match="Can't listen"):
            run_up(Settings(), UpOptions([], FileOptions(), tmp_path / ".moodwire", api.base_url.port))
        assert (tmp_path / ".moodwire" / "redis.url").exists()
    file.write_bytes(file.read_bytes() + post(f"globex {ANGRY}"))
    with up(tmp_path, file) as api:
        assert (counts(api, "all"), counts(api, "globex")) == ((2, 1), (1, 1))
        assert not api.get("status").json()["generated"]


def test_with_no_file_up_shows_a_sample_that_is_marked_and_leaves_no_data(tmp_path):
    with up(tmp_path) as api:
        assert api.get("status").json()["generated"]
        assert min(counts(api, "acme-air")) > 1000
    assert list((tmp_path / ".moodwire").iterdir()) == []
