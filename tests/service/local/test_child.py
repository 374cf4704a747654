import os
import signal
import subprocess
import sys

import pytest

from service.local.child import Child
from tests.support.waiting import eventually

PARENT = """
import os, sys, time
from service.local.child import Child
child = Child(["sh", "-c", sys.argv[1]])
try:
    os.write(1, b"ready\\n")  # in one piece, as the child writes there too
    time.sleep(600)
except KeyboardInterrupt:
    time.sleep(0.2)
    print("child status", child.poll(), flush=True)
"""


def start_parent(script):
    parent = subprocess.Popen(
        [sys.executable, "-c", PARENT, f"{script} echo ready; sleep 600"],
        stdout=subprocess.PIPE,
        text=True,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert [parent.stdout.readline(), parent.stdout.readline()] == ["ready\n", "ready\n"]
    return parent


@pytest.mark.parametrize("script", ["sleep 600 &", "trap '' TERM;"], ids=["grandchild", "ignores SIGTERM"])
def test_no_process_outlives_a_killed_parent(script):
    parent = start_parent(script)
    parent.kill()
    # The pipe closes only when every process that inherited it is gone.
    assert parent.communicate(timeout=30)[0] == ""


def test_ctrl_c_reaches_only_the_parent():
    parent = start_parent("")
    os.killpg(parent.pid, signal.SIGINT)
    assert parent.communicate(timeout=30)[0] == "child status None\n"


def test_stop_asks_first_and_then_kills(tmp_path):
    assert Child(["sleep", "600"]).stop() == -signal.SIGTERM
    stubborn = Child(["sh", "-c", "trap '' TERM; touch ready; sleep 600"], cwd=tmp_path)
    eventually((tmp_path / "ready").exists)
    assert stubborn.stop(patience=0.1) == -signal.SIGKILL


def test_exit_status_survives_stop():
    with Child(["sh", "-c", "exit 3"]) as child:
        assert child.wait() == 3
    assert child.stop() == 3
