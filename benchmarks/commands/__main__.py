"""Times every command that ends, as a whole process on one core, at three sizes. Needs Linux."""

import argparse
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bench import Bench
from benchmarks.commands import alone, with_servers
from benchmarks.commands.trial import SIZES, WARM_UP, Cost, Trial

PARTS = {
    "score": alone.scoring,
    "train": alone.training,
    "spell": alone.spelling,
    "up": with_servers.up,
    "stream": with_servers.stream,
    "retrain": with_servers.retraining,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--cpu", action="store_true", help="give CPU time, for a machine with other work")
    parser.add_argument("--cold", action="store_true", help="skip the run that compiles the kernels")
    arguments = parser.parse_args()
    print(f"| Command | Sizes | {' | '.join(SIZES)} | Peak memory |\n{'| --- ' * 6}|")
    with TemporaryDirectory() as folder, ExitStack() as resources:
        bench = Bench(arguments.data.absolute(), 0, Path(folder), resources)
        if not arguments.cold:
            for name in set(arguments.only) - {"stream"}:
                list(PARTS[name](Trial(bench, WARM_UP)))
        for name in arguments.only:
            rows: dict[tuple[str, str], list[tuple[int, Cost]]] = defaultdict(list)
            for size in SIZES.values():
                for command, count, unit, cost in PARTS[name](Trial(bench, size)):
                    rows[command, unit].append((count, cost))
            for (command, unit), runs in rows.items():
                counts = ", ".join(f"{count:,}" for count, _ in runs)
                times = (f"{cost.cpu_seconds if arguments.cpu else cost.seconds:.2f} s" for _, cost in runs)
                memory = ", ".join(f"{cost.megabytes:.0f}" for _, cost in runs)
                print(f"| {command} | {counts} {unit} | {' | '.join(times)} | {memory} MB |", flush=True)


if __name__ == "__main__":
    main()
