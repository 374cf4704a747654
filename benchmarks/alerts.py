"""False pages and delays of the sentiment detector in a seeded simulation, beside two usual rules."""

import argparse
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from benchmarks.alert_speed import speed_table
from benchmarks.alert_traffic import DAY, Shift, traffic
from models.arrays import Doubles
from service.alerting.detectors.state import Series
from service.alerting.settings import AlertSettings
from service.alerting.watch import Watch

RATES, SHARES = (0.05, 0.3, 3, 30, 1000), (0.1, 0.3, 0.5, 0.8)
MONTH, WEEK = 30 * DAY, 7 * DAY
WINDOWS, USUAL_WINDOW = (5, 15, 60, 240), 15
FEWEST_POSTS = 5
SETTINGS = AlertSettings()


class Scenario(NamedTuple):
    rate: float
    before: float
    after: float
    volume: float = 1.0

    def __str__(self) -> str:
        doubled = ", volume doubled" if self.volume > 1 else ""
        return f"{self.before:.0%} to {self.after:.0%} at {self.rate:g} a minute{doubled}"


SCENARIOS = (
    Scenario(30, 0.2, 0.5),
    Scenario(0.3, 0.75, 0.86, 2),
    Scenario(30, 0.2, 0.3),
    Scenario(3, 0.2, 0.3),
    Scenario(0.3, 0.2, 0.4),
)


def pages(series: Series) -> Doubles:
    """The minutes by whose end a sentiment alert had fired."""
    watch = Watch("simulated")
    incidents = [*watch.read(series, SETTINGS), *watch.open.values()]
    return np.sort(
        [found.fired_at / 60 + 1 for found in incidents if found.kind == "sentiment" and found.fired_at]
    )


def trailing(values: Doubles, window: int) -> Doubles:
    sums = np.cumsum(values)
    return sums - np.append(np.zeros(window), sums[:-window])


def fixed_threshold(series: Series, window: int) -> Doubles:
    posts = trailing(series.rated, window)
    # The tiny term breaks ties between equal shares in favour of more posts.
    return np.where(
        posts >= FEWEST_POSTS, trailing(series.negative, window) / np.maximum(posts, 1) + posts * 1e-9, 0
    )


def z_score(series: Series, window: int) -> Doubles:
    posts, negative = trailing(series.rated, window), trailing(series.negative, window)
    usual = (trailing(series.negative, WEEK) - negative + 1) / (trailing(series.rated, WEEK) - posts + 2)
    score = (negative - posts * usual) / np.sqrt(np.maximum(posts, 1) * usual * (1 - usual))
    return np.where(posts >= FEWEST_POSTS, score, 0)


def peer_delay(
    peer: Callable[[Series, int], Doubles],
    window: int,
    calm: list[Series],
    shifted: list[Series],
    false_pages: int,
) -> float:
    """With the lowest limit that this very topic exceeds on no more days than Moodwire paged falsely."""
    peaks = np.sort(
        np.concatenate([peer(series, window)[DAY:].reshape(-1, DAY).max(axis=1) for series in calm])
    )
    limit = peaks[-1 - false_pages]
    return median_delay(
        [np.flatnonzero(peer(series, window) > limit).astype(float) + 1 for series in shifted]
    )


def median_delay(runs: list[Doubles]) -> float:
    return float(np.median([np.min(times[times > WEEK] - WEEK, initial=np.inf) for times in runs]))


def shown(minutes: float) -> str:
    return f"{minutes:,.0f}" if np.isfinite(minutes) else "over a day"


def false_page_table(rng: np.random.Generator, months: int, marked: bool) -> None:
    print(f"\nFalse sentiment pages per topic in 30 days, reposts {'marked' if marked else 'unmarked'}:\n")
    print("| Posts a minute |", " | ".join(f"{share:.0%} negative" for share in SHARES), "|")
    print("| --- " * (len(SHARES) + 1) + "|")
    for rate in RATES:
        counts = [
            [len(pages(traffic(rng, MONTH, rate, share, None, marked))) for _ in range(months)]
            for share in SHARES
        ]
        print(
            f"| {rate:,g} |", " | ".join(f"{mean:.2f}" for mean in np.mean(counts, axis=1)), "|", flush=True
        )


def delay_table(rng: np.random.Generator, months: int, incidents: int) -> None:
    print("\nMedian minutes to a page:\n")
    peers = (
        f"{peer}, {window}"
        for peer in ("Threshold", "z-score")
        for window in (f"{USUAL_WINDOW} min", "best window")
    )
    print(
        "| Shift | False pages in 30 days | Moodwire | Moodwire, reposts unmarked |", " | ".join(peers), "|"
    )
    print("| --- " * 8 + "|")
    for scenario in SCENARIOS:
        rate, share, shift = scenario.rate, scenario.before, Shift(WEEK, scenario.after, scenario.volume)
        calm = [traffic(rng, MONTH, rate, share) for _ in range(months)]
        shifted = [traffic(rng, WEEK + DAY, rate, share, shift) for _ in range(incidents)]
        unmarked = [pages(traffic(rng, WEEK + DAY, rate, share, shift, False)) for _ in range(incidents)]
        false_pages = sum(len(pages(series)) for series in calm)
        row = [median_delay([pages(series) for series in shifted]), median_delay(unmarked)]
        for peer in fixed_threshold, z_score:
            delays = {window: peer_delay(peer, window, calm, shifted, false_pages) for window in WINDOWS}
            row += [delays[USUAL_WINDOW], min(delays.values())]
        print(f"| {scenario} | {false_pages / months:.2f} |", " | ".join(map(shown, row)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="Not used: the traffic is simulated.")
    parser.add_argument("--months", type=int, default=20, help="Calm months for each figure.")
    parser.add_argument("--incidents", type=int, default=301)
    parser.add_argument("--topics", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--only", choices=("simulation", "speed"))
    arguments = parser.parse_args()
    if arguments.only != "speed":
        rng = np.random.default_rng(arguments.seed)
        false_page_table(rng, arguments.months, marked=True)
        false_page_table(rng, arguments.months, marked=False)
        delay_table(rng, arguments.months, arguments.incidents)
    if arguments.only != "simulation":
        speed_table(arguments.topics)


if __name__ == "__main__":
    main()
