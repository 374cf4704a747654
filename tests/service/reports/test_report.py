import csv
import json
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from models.errors import MoodwireError
from service.campaigns.campaign import Campaign, add_campaign
from service.cli.app import app
from service.times import Span
from tests.support.campaign import DAY, MONDAY, launch, posts
from tests.support.stack import HAPPY, Stack, environment_of, settings_for

WEEK = "--from", "2025-01-13", "--to", "2025-01-19"
MARKUP = '=1+1 <img src="x.png" onerror="document.title=1"></p><script>document.title=1</script> acme'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def spreadsheet(folder, records, extra_rows=()):
    with (folder / "posts.csv").open("w", newline="", encoding="utf-8-sig") as file:
        rows = [
            [
                p["id"],
                datetime.fromtimestamp(p["created_at"], UTC).replace(tzinfo=None),
                p["text"],
                p["text"].split()[0].title(),
            ]
            for p in records
        ]
        csv.writer(file).writerows([["id", "created_at", "text", "brand"], *rows, *extra_rows])
    return "posts.csv"


def report(*arguments, env=None):
    return CliRunner().invoke(app, ["report", *arguments], env=env, catch_exceptions=False)


def result_of(folder, *arguments, env=None):
    assert report(*arguments, "--out", "out.json", env=env).exit_code == 0
    return json.loads((folder / "out.json").read_bytes())


def test_a_spreadsheet_becomes_one_page_that_needs_no_network_and_keeps_markup_as_text(folder, page):
    file = spreadsheet(folder, launch() + posts(MARKUP, [15], happy=30))
    done = report(file, "--topic", "<i>Acme=acme", "--rival", "globex", *WEEK, "--baseline", "14d")
    assert done.stdout.startswith("Sentiment about <i>Acme improved, and volume rose")
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.context.set_offline(True)
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto((folder / "report.html").as_uri())
    assert requested == [page.url]
    assert (page.inner_text("h1"), page.locator("img, script").count()) == ("<i>Acme", 0)
    assert f"{MARKUP} {HAPPY}" in page.locator("blockquote p").all_inner_texts()
    assert page.locator(".plot .topic0").bounding_box()["height"] > 20
    assert page.locator(".plot rect.positive").count() == 21
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_csv_holds_the_figures_and_no_formula(folder):
    file = spreadsheet(folder, launch() + posts(MARKUP, [15], happy=30))
    report(file, "--topic", "@acme OR acme", "--rival", "globex", *WEEK, "--out", "out.csv")
    rows = list(csv.DictReader((folder / "out.csv").read_text("utf-8-sig").splitlines()))
    [net] = [
        row
        for row in rows
        if (row["section"], row["topic"], row["measure"]) == ("change", "'@acme OR acme", "net")
    ]
    assert (net["baseline"], net["verdict"]) == ("-0.25", "up")
    assert f"'{MARKUP} {HAPPY}" in [row["text"] for row in rows]
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row.values())


def test_a_year_long_archive_keeps_its_zones_days_and_its_drivers(folder):
    rest_of_year = posts("acme", range(21, 365), plain=120)
    file = spreadsheet(folder, rest_of_year + launch())
    result = result_of(folder, file, "--topic", "acme", *WEEK, "--timezone", "Asia/Kolkata")
    assert (result["from"], result["to"]) == ("2025-01-13T00:00:00+05:30", "2025-01-20T00:00:00+05:30")
    assert (result["volume"]["change"], result["notes"]) == (0.5, [])
    assert result["drivers"]["positive"][0]["posts"] == 140


def test_a_column_can_name_the_topics(folder):
    arguments = spreadsheet(folder, launch()), "--topic-column", "brand", *WEEK
    result = result_of(folder, *arguments, "--topic", "Acme", "--topic", "Globex")
    assert [(rival["topic"], rival["shared_posts"]) for rival in result["rivals"]] == [("Globex", 0)]
    assert result["share_of_voice"]["campaign"] == 0.6
    with pytest.raises(
        MoodwireError, match=r"No post has 'globx' in the column 'brand'. The nearest are 'Globex'"
    ):
        report(*arguments, "--topic", "globx")


def test_rows_that_were_left_out_and_missed_handles_are_reported(folder):
    odd = [["a", "", "acme undated", ""], ["b", "noon-ish", "acme", ""], ["a", "", "acme again", ""]]
    file = spreadsheet(folder, launch() + posts("@AcmeAir", range(21), plain=10), odd)
    result = result_of(folder, file, "--topic", "acme")
    assert result["headline"].startswith("acme had 980 posts")
    for words in ["unreadable: 1 of", "posts.csv line", "future time: 1 of", "id: 1 of", "@acmeair"]:
        assert words in " ".join(result["notes"])


def test_periods_that_miss_the_file_say_where_its_posts_are(folder):
    done = report(spreadsheet(folder, launch()), "--from", "2020-01-01", "--to", "2020-01-07")
    assert "too little data to tell" in done.stdout
    assert "The posts are from Mon 30 Dec 2024 to Sun 19 Jan 2025." in done.stdout


def test_a_file_with_no_times_is_refused(folder):
    (folder / "posts.csv").write_text("text,stamped\nacme is fine,x\n")
    with pytest.raises(MoodwireError, match="--time-column"):
        report("posts.csv", "--topic", "acme")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "report.pdf"], r"must end in \.html"),
        (["--out", "posts.csv"], "would overwrite the posts"),
        (["--out", "nowhere/report.html"], "no folder nowhere"),
        (["--topic", "a=(acme"], "Topic a: "),
        (["--topic", "a=x", "--rival", "a=y"], "two rules"),
        (["--rival", "globex"], "Name a topic"),
        (["--baseline", "7d"], "needs --from"),
        (["missing.csv"], "missing.csv is not a file"),
    ],
)
def test_a_mistake_in_the_options_is_named_and_nothing_is_written(folder, arguments, message):
    with pytest.raises(MoodwireError, match=message):
        report(spreadsheet(folder, []), *arguments)
    assert [path.name for path in folder.iterdir()] == ["posts.csv"]


def test_a_saved_campaign_and_a_stored_topic_give_the_same_figures_as_the_file(folder, redis_url):
    stack = Stack(settings_for(redis_url, {"acme": "acme", "globex": "globex"}))
    stack.feed([json.dumps(post).encode() for post in launch()])
    weeks = [Span(MONDAY + 7 * n * DAY, MONDAY + 7 * (n + 1) * DAY) for n in (2, 1)]
    add_campaign(stack.store, Campaign("Launch", "acme", *weeks, ("globex",)))
    env, named = environment_of(stack.settings), ("--topic", "acme", "--rival", "globex", *WEEK)
    results = [
        result_of(folder, "--campaign", "Launch", env=env),
        result_of(folder, *named, env=env),
        result_of(folder, spreadsheet(folder, launch()), *named),
    ]
    for key in ("headline", "net", "volume", "rivals", "totals", "points"):
        assert results[0][key] == results[1][key] == results[2][key]
