"""`make chaos`: rounds of faults in a seeded order, until there have been enough faults and posts."""

import argparse
import random
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.faults.faults import ALONE, LANES
from tests.faults.rig import Rig, running_servers


def plan_round(chance):
    """Waves that hold every fault of every lane, each with up to one from each other lane."""
    waves = [[] for _ in range(max(map(len, LANES)))]
    for lane in LANES:
        for wave, fault in zip(chance.sample(waves, len(lane)), lane, strict=True):
            wave.append(fault)
    waves.insert(chance.randrange(len(waves)), [ALONE])
    return waves


def run(folder, seed, least_faults, least_posts, rate):
    chance, faults, totals, began = random.Random(seed), Counter(), Counter(), time.monotonic()
    with running_servers(folder) as servers:
        while faults.total() < least_faults or totals["posts"] < least_posts:
            with Rig(servers, chance.random(), rate) as rig:
                for wave in plan_round(chance):
                    names, with_ids = [fault.__name__ for fault in wave], chance.random() < 0.5
                    print(f"{time.monotonic() - began:5.0f} s  {', '.join(names)}", flush=True)
                    rig.wave(*wave, with_ids=with_ids)
                    faults.update(names)
                totals += rig.finish()
            print(f"Exact so far: {faults.total()} faults, {totals['posts']:,} posts", flush=True)
    print(
        f"Every count was exact, in {time.monotonic() - began:.0f} s.", dict(totals), dict(faults), sep="\n"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--posts", type=int, default=5_000_000)
    parser.add_argument("--rate", type=int, default=6000, help="records a second")
    given = parser.parse_args()
    logs = Path(tempfile.mkdtemp(prefix="moodwire-chaos-"))
    print(f"Seed {given.seed}. After a failure the logs stay in {logs}.", flush=True)
    run(logs, given.seed, given.faults, given.posts, given.rate)
    shutil.rmtree(logs)
