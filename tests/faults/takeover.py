"""How long after a consumer is killed its partitions flow again, with default settings."""

import tempfile
import time
from pathlib import Path

from consumers.kafka.settings import KafkaSettings
from tests.faults.rig import Rig, running_servers

KILLS = 4
PROMISED_SECONDS = 15

if __name__ == "__main__":
    session = KafkaSettings().session_timeout_seconds
    with (
        tempfile.TemporaryDirectory(prefix="moodwire-takeover-") as folder,
        running_servers(Path(folder)) as servers,
        Rig(servers, seed=1, rate=2000, session_timeout_seconds=session) as rig,
    ):
        waits = []
        for _ in range(KILLS):
            victim = rig.members.pop(0)
            victim.kill()
            killed_at = time.monotonic()
            time.sleep(1)  # so that each of its partitions has records that it never saw
            rig.await_flow()
            waits.append(time.monotonic() - killed_at)
            print(f"{victim.client} killed: {rig.members[0].client} had its records in {waits[-1]:.1f} s")
            rig.start_member(victim.client)
            rig.settle()
        rig.finish()
    assert max(waits) < PROMISED_SECONDS
