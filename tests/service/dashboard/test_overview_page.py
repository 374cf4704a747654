import re
import time

from playwright.sync_api import expect

from consumers.sources.source import Gap
from consumers.store.heartbeats import Heartbeat, write_heartbeat
from consumers.store.positions import add_gap
from consumers.store.totals import Outcomes, add_outcomes
from consumers.store.transaction import Transaction
from tests.support.alerting import Scene
from tests.support.serving import serving
from tests.support.stack import ANGRY, post


def test_the_page_waits_for_posts_then_follows_them_without_loading_plotly(site, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    shown = site()
    shown.open()
    expect(page.get_by_text("No posts yet")).to_be_visible()
    card = page.locator(".card[data-key=acme]")
    for number in 1, 2:
        shown.stack.feed([post(f"acme {ANGRY}", number, time.time())])
        expect(card.locator(".posts")).to_have_text(str(number))
        card.get_by_role("link").focus()
    shown.stack.feed([post("acme again", 3, time.time())])
    expect(card.locator(".posts")).to_have_text("3")
    expect(card.get_by_role("link")).to_be_focused()
    expect(card).to_contain_text("few posts")
    expect(card.locator(".quote")).to_contain_text(ANGRY)
    assert all(url.startswith(shown.url) and "plotly.min" not in url for url in asked)


def test_signs_tell_of_a_stale_feed_a_backlog_a_problem_and_a_gap(site, page):
    now, signs = time.time(), page.locator("#signs")
    shown = site([post("acme", at=now - 3600)])
    shown.open()
    transaction = Transaction(shown.stack.store)
    add_outcomes(transaction, Outcomes(posts=1), now - 3600)
    transaction.commit()
    expect(signs).to_contain_text("Stale. No post has arrived for 60 minutes")

    transaction = Transaction(shown.stack.store)
    write_heartbeat(
        transaction, "other", Heartbeat(time.time(), "", {"t-0": 50_000}, ["t-0"], "Wrong fields")
    )
    add_gap(transaction, "t-0", Gap("retention", 7), now)
    transaction.commit()
    for text in "Behind. 50,000 records", "Problem. Wrong fields", "Gap. t-0 lost 7 records":
        expect(signs).to_contain_text(text)


def test_a_firing_alert_leads_and_can_be_silenced_and_a_lost_server_is_shown(redis_url, page):
    scene = Scene(redis_url).arrive(120).turn().live(5).live(6, share=0.7)
    with serving(scene.settings) as url:
        page.goto(url)
        expect(page.locator(".alert").first).to_contain_text("posts are negative")
        expect(page.locator(".alert strong")).to_have_text(["acme"])
        expect(page.locator("nav .badge")).to_have_text("1")
        expect(page.locator(".card").first).to_have_class(re.compile("firing"))
        page.get_by_role("link", name=re.compile("^Alerts")).click()
        page.get_by_role("row").filter(has_text="acme").get_by_role("button", name="Silence").click()
        page.get_by_role("dialog").get_by_role("button", name="Silence").click()
        expect(page.get_by_text("silenced")).to_be_visible()
        expect(page.locator("main h2")).to_have_text(["Now", "Silences", "Channels", "History"])
    expect(page.locator("#feed")).to_have_text("Offline")
    with serving(scene.settings, int(url.rpartition(":")[2])):
        expect(page.locator("#feed")).to_have_text("No consumer")
        page.close()


def test_many_topics_are_a_table_and_the_filter_and_theme_survive_a_reload(site, page):
    site([post("acme")], {f"topic-{number}": "acme" for number in range(20)}).open()
    expect(page.locator("tbody tr")).to_have_count(21)
    expect(page.locator("#signs")).to_contain_text("Archive")
    page.get_by_label("Filter topics").fill("topic-7")
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    expect(page.locator(".card h2")).to_have_text(["topic-7"])
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
