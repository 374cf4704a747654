"""Figures as a result's sentences, tables and charts write them."""

from collections.abc import Callable

from service.campaigns.result import ChangeView

Format = Callable[[float], str]


def signed(value: float) -> str:
    return _with_sign(value, 2, "")


def percent_change(value: float) -> str:
    if value >= 9:
        return f"×{value + 1:,.0f}"
    return _with_sign(100 * value, int(abs(value) < 0.1), "%")


def points(value: float) -> str:
    return _with_sign(100 * value, 1, " points")


def percent(value: float) -> str:
    return f"{value:.1%}"


def amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def interval(change: ChangeView, shown: Format) -> str:
    if change.low is None:
        return ""
    if change.high is None:
        return f"{shown(change.low)} or more"
    return f"{shown(change.low).removesuffix(' points')} to {shown(change.high)}"


def _with_sign(value: float, digits: int, unit: str) -> str:
    size = f"{abs(value):,.{digits}f}"
    return f"{'−' if value < 0 else '+' if value else ''}{size}{unit}"
