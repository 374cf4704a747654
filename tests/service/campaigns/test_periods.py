from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from models.errors import MoodwireError
from service.campaigns.periods import Calendar
from service.times import Span

PARIS = Calendar(ZoneInfo("Europe/Paris"))
PLACES = "--from", "--to"


def span(*times):
    return Span(*(int(datetime.fromisoformat(time).replace(tzinfo=PARIS.zone).timestamp()) for time in times))


WEEK = span("2025-01-13", "2025-01-20")


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("2025-01-13", "2025-01-19"),
        ("2025-01-13 00:00", "2025-01-20T00:00"),
        ("2025-01-12T23:00:00Z", "2025-01-20T04:30+05:30"),
        ("13 Jan 2025", "January 19, 2025"),
        ("13/01/2025", "19.01.2025"),
        ("20250113", "20250119"),
        (str(WEEK.start), str(WEEK.end)),
        ("2025-01-13", "1w"),
    ],
)
def test_a_week_can_be_written_in_many_ways(start, end):
    assert PARIS.period(start, end, PLACES) == WEEK


@pytest.mark.parametrize(
    "text",
    [
        None,
        "7d",
        "168 hours",
        "2025-01-06",
        "2025-01-06..2025-01-12",
        "2025-01-06..2025-01-13",
        "2025-01-06..",
        "2025-01-06/2025-01-12",
        "2025-01-06:2025-01-12",
        "2025/01/06/2025/01/12",
        "2025-01-06T00:00/2025-01-13T00:00",
        "2025-01-05T23:00:00Z,2025-01-12T23:00:00Z",
        "6 Jan 2025 to 12 Jan 2025",
    ],
)
def test_the_week_before_can_be_written_in_many_ways(text):
    assert PARIS.baseline(text, WEEK, "--baseline") == span("2025-01-06", "2025-01-13")


def test_days_follow_the_clocks_through_daylight_saving():
    period = PARIS.period("2025-03-30", "2025-03-30", PLACES)
    assert period.seconds == 23 * 3600
    assert PARIS.baseline(None, period, "--baseline") == span("2025-03-29", "2025-03-30")
    assert PARIS.describe(period) == "Sun 30 Mar 2025"


@pytest.mark.parametrize(
    ("start", "end", "baseline", "message"),
    [
        ("soon", "2025-01-19", None, "--from: 'soon' is not a date"),
        ("2025-01-13", "2025-02-30", None, "--to: '2025-02-30' is not a date"),
        ("01/02/2025", "2025-03-01", None, "--from: .* day or the month first"),
        ("2025-01-13", "2025-01-12", None, r"--to \(2025-01-12\) must be after --from"),
        ("1066-01-13", "2025-01-12", None, "--from: .* not between the years"),
        ("2025-01-13", "2025-01-19", "3 months", "--baseline: '3 months' is not a period"),
        ("2025-01-13", "2025-01-19", "2025-01-06..then", "--baseline's end: 'then' is not a date"),
        (
            "2025-01-13",
            "2025-01-19",
            "2025-01-06..2025-01-14",
            "must not overlap .* Mon 13 Jan 2025 to Sun 19",
        ),
    ],
)
def test_an_error_names_the_option_and_the_fault(start, end, baseline, message):
    with pytest.raises(MoodwireError, match=message):
        PARIS.baseline(baseline, PARIS.period(start, end, PLACES), "--baseline")
