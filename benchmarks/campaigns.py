"""How often a campaign's 95% intervals exclude zero, in simulated traffic with and without a true effect."""

import argparse
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from consumers.buckets import DAY, HOUR, QUARTER
from service.analysis.contrast import Change, Contrast, cut, history_start
from service.analysis.variation import Floats
from service.times import Span

MEASURES = (
    "Net",
    "Volume",
    "Net against rival",
    "Volume against rival",
    "Net with reposts",
    "Volume with reposts",
)
NET_EFFECT, VOLUME_EFFECT = 0.15, 1.5
A_DAY = DAY // QUARTER
REAL_STEP = 300


class Scenario(NamedTuple):
    posts_a_day: float
    campaign_seconds: int
    baseline_seconds: int
    history: bool = True  # whether there are posts from before the baseline
    swing: float = 1  # 0 leaves nothing but sampling noise and reposts
    gap_seconds: int = 0


SCENARIOS = {
    "Quiet, 1 day": Scenario(150, DAY, DAY),
    "Quiet, 1 week": Scenario(150, 7 * DAY, 7 * DAY),
    "Quiet, 30 days": Scenario(150, 30 * DAY, 30 * DAY),
    "Very quiet, 2 weeks": Scenario(8, 14 * DAY, 14 * DAY),
    "Busy, 3 hours": Scenario(20_000, 3 * HOUR, 3 * HOUR),
    "Busy, 6 hours against the week before": Scenario(20_000, 6 * HOUR, 6 * HOUR, gap_seconds=162 * HOUR),
    "Busy, 1 day": Scenario(20_000, DAY, DAY),
    "Busy, 3 days against 14": Scenario(20_000, 3 * DAY, 14 * DAY),
    "Busy, 1 week": Scenario(20_000, 7 * DAY, 7 * DAY),
    "Busy, 30 days": Scenario(20_000, 30 * DAY, 30 * DAY),
    "Quiet, 1 week, no earlier data": Scenario(150, 7 * DAY, 7 * DAY, history=False),
    "Busy, 3 hours, no earlier data": Scenario(20_000, 3 * HOUR, 3 * HOUR, history=False),
    "Busy, 2 days, no earlier data": Scenario(20_000, 2 * DAY, 2 * DAY, history=False),
    "Busy, 1 week, no earlier data": Scenario(20_000, 7 * DAY, 7 * DAY, history=False),
    "Quiet, 1 week, steady": Scenario(150, 7 * DAY, 7 * DAY, swing=0),
    "Busy, 1 week, steady": Scenario(20_000, 7 * DAY, 7 * DAY, swing=0),
}


def wander(chance: np.random.Generator, quarters: Floats) -> Floats:
    """Weeks, days and hours that each resemble the one before, and news that fades."""
    days = (quarters // A_DAY - quarters[0] // A_DAY).astype(int)
    memory = chance.uniform(0, 0.8)
    daily = lfilter([np.sqrt(1 - memory**2)], [1, -memory], chance.standard_normal(days[-1] + 30))[29:]
    hourly = lfilter([0.2], [1, -0.92], chance.standard_normal(len(days) + 50))[50:]
    news = (chance.random(len(days)) < 1 / (10 * A_DAY)) * chance.normal(0, 3, len(days))
    slow = chance.uniform(0, 1) * lfilter([0.31], [1, -0.95], chance.standard_normal(days[-1] + 60))[59:]
    return np.asarray((slow + daily)[days] + hourly + lfilter([1], [1, -0.96], news))


def traffic(
    chance: np.random.Generator, scenario: Scenario, quarters: Floats, shared: Floats, effect: Floats
) -> Floats:
    """[quarters, labels] of original posts. `shared` moves the mood and volume of every topic alike."""
    weekend, hour = quarters // A_DAY % 7 >= 5, np.sin(2 * np.pi * quarters / A_DAY)
    mood = 0.035 * (wander(chance, quarters) + shared[0]) + chance.normal(0, 0.04) * weekend + 0.03 * hour
    bustle = 0.15 * (wander(chance, quarters) + shared[1]) - chance.uniform(0, 0.5) * weekend + 0.7 * hour
    net = np.clip(-0.1 + scenario.swing * mood + NET_EFFECT * effect, -0.6, 0.6)
    rate = scenario.posts_a_day / A_DAY * np.exp(scenario.swing * bustle) * VOLUME_EFFECT**effect
    shares = np.stack([0.3 - net / 2, np.full_like(net, 0.4), 0.3 + net / 2, 0 * net], axis=1)
    return np.asarray(chance.poisson(rate[:, None] * shares), float)


def reposts_of(chance: np.random.Generator, posts: Floats) -> Floats:
    """One post in fifty is reposted, with a heavy tail, over the next hours."""
    seeds = chance.binomial(posts.astype(int), 0.02).ravel()
    sizes = np.minimum(5 * chance.pareto(1.2, seeds.sum()), 5000)
    bursts = np.bincount(np.repeat(np.arange(len(seeds)), seeds), sizes, len(seeds)).reshape(posts.shape)
    return np.asarray(chance.poisson(lfilter([0.2], [1, -0.8], bursts, axis=0)), float)


def trial(chance: np.random.Generator, scenario: Scenario, has_effect: bool) -> list[Change]:
    """One change for each of MEASURES."""
    grain = DAY if scenario.campaign_seconds >= DAY else HOUR
    start = 700 * DAY + grain * int(chance.integers(7 * DAY // grain))
    campaign = Span(start, start + scenario.campaign_seconds)
    baseline = Span(start - scenario.gap_seconds - scenario.baseline_seconds, start - scenario.gap_seconds)
    since = history_start(baseline, campaign) if scenario.history else baseline.start
    quarters = np.arange(since // QUARTER, campaign.end // QUARTER, dtype=float)
    shared = np.stack([wander(chance, quarters), wander(chance, quarters)])
    effect = np.where(quarters >= start // QUARTER, float(has_effect), 0.0)
    own, rival = (traffic(chance, scenario, quarters, shared, size) for size in (effect, 0 * effect))
    edges = sorted({edge - edge % QUARTER for edge in cut(since, baseline, campaign)})
    firsts = (np.array(edges[:-1]) - since) // QUARTER
    own, rival, reposts = (np.add.reduceat(each, firsts) for each in (own, rival, reposts_of(chance, own)))
    contrast = Contrast(edges, baseline, campaign)
    sides = [(own, None), (own, rival), (own + reposts, None)]
    return [measure(*side) for side in sides for measure in (contrast.net, contrast.volume)]


def claimed(scenario: Scenario, has_effect: bool, trials: int, seed: int) -> list[float]:
    """For each measure, the share of trials that found a change: with an effect, one in its direction."""
    chance = np.random.default_rng(seed)
    found = Counter(
        measure
        for _ in range(trials)
        for measure, change in enumerate(trial(chance, scenario, has_effect))
        if change.verdict == "up" or (change.verdict == "down" and not has_effect)
    )
    return [found[measure] / trials for measure in range(len(MEASURES))]


def placebos(files: list[Path], seconds: int) -> tuple[int, int]:
    """In real counts per five minutes, each period against the one before: changes found, and periods."""
    verdicts = []
    for file in files:
        counts = np.loadtxt(file, delimiter=",", skiprows=1, usecols=1)
        running, length = np.append(0, counts.cumsum()), len(counts) * REAL_STEP
        for start in range(max(seconds, 7 * DAY), length - seconds, max(seconds, 53 * HOUR)):
            baseline, campaign = Span(start - seconds, start), Span(start, start + seconds)
            edges = cut(max(history_start(baseline, campaign), 0), baseline, campaign)
            posts = np.diff(running[np.array(edges) // REAL_STEP])
            verdicts.append(Contrast(edges, baseline, campaign).volume(posts[:, None]).verdict)
    judged = [verdict for verdict in verdicts if verdict != "too_little_data"]
    return len(judged) - judged.count("unclear"), len(judged)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of data sets, for a check on real volumes")
    parser.add_argument("--trials", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=["null", "effect", "real"])
    arguments = parser.parse_args()
    for kind, title in [("null", "No effect"), ("effect", f"Net +{NET_EFFECT}, volume ×{VOLUME_EFFECT}")]:
        if arguments.only not in (None, kind):
            continue
        print(f"\n| {title} | {' | '.join(MEASURES)} |\n|{' --- |' * (len(MEASURES) + 1)}")
        rows = []
        for number, (name, scenario) in enumerate(SCENARIOS.items()):
            rows.append(claimed(scenario, kind == "effect", arguments.trials, 100 * arguments.seed + number))
            print(f"| {name} | {' | '.join(f'{share:.1%}' for share in rows[-1])} |", flush=True)
        print(f"| All | {' | '.join(f'{share:.1%}' for share in np.mean(rows, axis=0))} |")
    if arguments.data and arguments.only in (None, "real"):
        print("\n| Real volumes, no campaign | Changes found | Periods |\n| --- | --- | --- |")
        for name, seconds in {
            "3 hours": 3 * HOUR,
            "1 day": DAY,
            "3 days": 3 * DAY,
            "1 week": 7 * DAY,
        }.items():
            found, periods = placebos(sorted((arguments.data / "volume").glob("*.csv")), seconds)
            print(f"| {name} | {found} | {periods} |")


if __name__ == "__main__":
    main()
