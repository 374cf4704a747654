import json
from datetime import UTC, datetime, timedelta, timezone

import pytest
from typer.testing import CliRunner

from models.errors import MoodwireError
from service.cli.app import app
from tests.support.counts import MONDAY, posts

COUNTS = posts((400, 40, 0.2), (6, 1500, 0.7), (60, 40, 0.2)).astype(int)[:, :3].tolist()
TIMES = [datetime.fromtimestamp(MONDAY + 300 * row, UTC) for row in range(len(COUNTS))]
HEADER = "timestamp,negative,neutral,positive"
ROWS = [f"{time:%Y-%m-%d %H:%M:%S},{a},{b},{c}" for time, (a, b, c) in zip(TIMES, COUNTS, strict=True)]


@pytest.fixture
def backtest(tmp_path):
    def run(lines, *options):
        (tmp_path / "counts.csv").write_text("\n".join(lines), encoding="utf-8")
        result = CliRunner().invoke(
            app, ["backtest", str(tmp_path / "counts.csv"), *options], catch_exceptions=False
        )
        return [(alert["kind"], alert["fired_at"]) for alert in map(json.loads, result.stdout.splitlines())]

    return run


@pytest.mark.parametrize(
    "lines",
    [
        [HEADER, *ROWS],
        [HEADER, *reversed(ROWS)],
        [
            "\ufeffExport of acme\r",
            "\r",
            "Timestamp; Negative; Neutral; Positive\r",
            *(r.replace(",", ";") + "\r" for r in ROWS),
        ],
        [HEADER, *ROWS[:50], "", ",,,", HEADER, *ROWS[50:]],
        [
            "total,positive,time,neutral,negative",
            *(f'9,{c},{t.timestamp():.0f},{b}.0,"{a:,}"' for t, (a, b, c) in zip(TIMES, COUNTS, strict=True)),
        ],
    ],
    ids=["clean", "newest first", "spreadsheet", "joined", "other columns and numbers"],
)
def test_a_file_as_people_save_it_fires_at_the_same_row(backtest, lines):
    assert backtest(lines) == [("sentiment", TIMES[400].isoformat())]


def test_a_plain_volume_fires_in_the_offset_that_it_was_written_in(backtest):
    times = [time.astimezone(timezone(timedelta(hours=2))).isoformat() for time in TIMES]
    lines = ["timestamp,value", *(f"{time},{sum(row)}" for time, row in zip(times, COUNTS, strict=True))]
    assert backtest(lines) == [("volume", times[400])]


def test_missing_rows_are_steps_without_posts(backtest):
    assert [kind for kind, _ in backtest([HEADER, *ROWS[:350], *ROWS[380:400]])] == ["silent"]


def test_rules_come_from_the_settings(backtest, tmp_path):
    (tmp_path / "m.toml").write_text('[alerts.rules.low]\ntopics = ["acme"]\nnet_below = -0.2\nminutes = 15')
    options = "--config", str(tmp_path / "m.toml"), "--topic", "acme"
    assert backtest([HEADER, *ROWS], *options)[1] == ("threshold", TIMES[402].isoformat())


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "no header"),
        (ROWS, "no header"),
        ([HEADER], "at least two rows"),
        (["timestamp,negative,positive", *ROWS], "no column neutral"),
        ([HEADER, *ROWS[:3], "2026-12-28 00:15:00,-1,2,3"], "line 5.*'-1' is not a count"),
        ([HEADER, *ROWS[:3], "2026-12-28 00:15:00,nan,2,3"], "line 5.*not a count"),
        ([HEADER, *ROWS[:3], "2026-12-28 00:15:00,1"], "line 5.*2 cells"),
        ([HEADER, *ROWS[:3], "soon,1,2,3"], "line 5.*not a date"),
        ([HEADER, *ROWS[:3], ",1,2,3"], "line 5.*time is missing"),
        ([HEADER, *ROWS[:3], ROWS[1]], "line 5.*same time as on line 3"),
        ([HEADER, *ROWS[:5], "2026-12-28 00:27:31,1,2,3"], "line 7.*off the regular step of 300"),
        ([HEADER, *ROWS[:5], "2126-12-28 00:00:00,1,2,3"], "line 7.*limit"),
        (["date,value", "01/02/2027,1", "02/02/2027,1"], "line 2.*--date-order"),
        (["date;value", "2027-01-01;1.234", "2027-01-02;1"], "line 2.*thousands or decimals"),
    ],
)
def test_a_bad_file_gets_its_cause_and_line(backtest, lines, message):
    with pytest.raises(MoodwireError, match=message):
        backtest(lines)
