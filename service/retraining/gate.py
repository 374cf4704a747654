"""Whether a candidate may replace the active model: a pure function of what was measured.

Adapting barely moves what the base knows well, so bad labels seldom show on general text until there are
thousands. The new labels are therefore examined themselves.
"""

from typing import NamedTuple

import numpy as np

from models.labels import UNRATED
from service.retraining.held_out import HeldOut, predictions
from service.retraining.records import Score
from service.retraining.settings import RetrainSettings

BEYOND_CHANCE_Z = 2.8  # the three signs of order together let about 1% of random label sets through
WORSE_Z = -1.645  # one-sided, 5%
# With the active model, its own mistakes correlate at about -0.3 to 0.1, and flipped labels at -0.4 or below.
FLIPPED_CORRELATION = -0.3
FLIPPED_Z = -2.33  # one-sided, 1%
MIRRORED_RECALL = 0.42
LEARNT_RECALL = 0.8
HARMLESS_LOSS = 0.01
PLACES = {"general": "on general text", "behaviour": "on the behaviour suite"}


class Evidence(NamedTuple):
    held_out: HeldOut
    checks: list[Score]  # general text and the behaviour suite


class Verdict(NamedTuple):
    promoted: bool
    reason: str
    scores: list[Score]


def too_few(count: int, settings: RetrainSettings) -> str | None:
    if count < settings.min_labels:
        return f"Too few labels: the gate needs {settings.min_labels} different texts, and has {count}."
    return None


def judge(evidence: Evidence, settings: RetrainSettings) -> Verdict:
    held_out, checks = evidence
    if shortage := too_few(len(held_out), settings):
        return Verdict(False, shortage, checks)
    recalls = held_out.macro_recall(held_out.active), held_out.macro_recall(held_out.candidate)
    on_labels = Score("labels", len(held_out), *recalls)
    new = held_out.new()
    objection = (
        _unreadable(held_out)
        # A handful of additions can't be examined, and can do little.
        or (len(new) >= settings.min_labels and (_flipped(new, checks) or _random(new)))
        or _worse_on_labels(held_out, on_labels)
        or _worse_on_checks(checks, settings)
    )
    passed = f"Passed the gate: {_against(on_labels)} on {len(held_out):,} held-out labels" + "".join(
        f", {_against(check)} {PLACES[check.name]}" for check in checks
    )
    return Verdict(not objection, objection or f"{passed}.", [on_labels, *checks])


def _unreadable(held_out: HeldOut) -> str | None:
    if np.mean(predictions(held_out.candidate) == UNRATED) > 0.5:
        return "Most labels are in a language that the model can't read. Set retrain.corpora to train for it."
    return None


def _flipped(new: HeldOut, checks: list[Score]) -> str | None:
    """Teaching new meanings also contradicts the active model, but is learnt at no cost elsewhere."""
    correlation = new.correlation(new.active)
    is_lesson = _is_learnt(new) and all(_loss(check) <= HARMLESS_LOSS for check in checks)
    contradicts = correlation < FLIPPED_CORRELATION and new.correlation_z(new.active) < FLIPPED_Z
    # Mistakes on sarcasm contradict it too, but flipping those back would leave most of them wrong.
    if contradicts and new.macro_recall(new.active[:, ::-1]) > MIRRORED_RECALL and not is_lesson:
        return (
            "The new labels look flipped: they tend to be positive where the active model reads negative, "
            f"and the other way round (correlation {correlation:.2f})."
        )
    return None


def _random(new: HeldOut) -> str | None:
    """Corrections that are all mistakes agree with the active model far less than chance would."""
    signs = new.correlation_z(new.candidate), abs(new.agreement_z(new.active)), new.gain_z()
    if max(signs) < BEYOND_CHANCE_Z and not _is_learnt(new):
        return (
            "The new labels can't be told from random ones: neither model finds a pattern in them. "
            "If they are right, more will show it."
        )
    return None


def _worse_on_labels(held_out: HeldOut, score: Score) -> str | None:
    if held_out.gain_z() < WORSE_Z:
        return f"Worse than the active model on {score.posts:,} held-out labels: {_against(score)}."
    return None


def _worse_on_checks(checks: list[Score], settings: RetrainSettings) -> str | None:
    for check in checks:
        allowed = settings.max_general_loss if check.name == "general" else settings.max_behaviour_loss
        if _loss(check) > allowed:
            return (
                f"Worse {PLACES[check.name]}: {check.candidate:.1%} against {_best_before(check):.1%}, "
                f"and retrain.max_{check.name}_loss is {allowed:g}."
            )
    return None


def _is_learnt(held_out: HeldOut) -> bool:
    return held_out.macro_recall(held_out.candidate) >= LEARNT_RECALL


def _loss(check: Score) -> float:
    return _best_before(check) - check.candidate


def _best_before(check: Score) -> float:
    """The base counts too, or small losses could add up over many promotions."""
    return max(check.active, check.base or 0)


def _against(score: Score) -> str:
    return f"{score.candidate:.1%} against {score.active:.1%}"
