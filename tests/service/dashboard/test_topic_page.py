import re
from pathlib import Path

from playwright.sync_api import expect

from models.labels import LABELS
from tests.support.stack import ANGRY, HAPPY, NOON, post


def test_a_click_on_a_dip_shows_why_and_its_link_keeps_the_view(site, page, dip):
    records, minute = dip
    site(records).open("?topic=acme")
    expect(page.get_by_role("heading", name="Last hour, by minute")).to_be_visible()
    expect(page.locator(".tile").filter(has_text="Authors")).to_contain_text(re.compile(r"≈ [345]\d\D"))
    box = page.locator(".barlayer .trace").first.locator(".point").nth(30).bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page).to_have_url(re.compile(f"at={minute}"))
    page.reload()
    expect(page.locator(".readout")).to_contain_text("60 negative")
    expect(page.locator(".drivers.negative")).to_contain_text("checkout")
    expect(page.locator(".post").first).to_contain_text("checkout is broken")

    page.locator("#chart").press("ArrowLeft")
    expect(page).to_have_url(re.compile(f"at={minute - 60}"))
    expect(page.get_by_text("No negative post is kept")).to_be_visible()
    page.get_by_role("link", name="6h").click()
    expect(page.locator(".annotation-text")).to_have_text(["data begins"])
    page.go_back()
    expect(page.get_by_role("heading", name="Last hour, by minute")).to_be_visible()


def test_the_charts_script_is_fetched_at_once_and_not_run_before_the_figures_are_shown(site, page):
    shown = site([post(f"acme {HAPPY}")])
    page.route("**/series?*", lambda route: None)  # held until it is unrouted
    with page.expect_request_finished(lambda request: request.url.endswith("plotly.min.js")):
        shown.open("?topic=acme")
    expect(page.locator("main code")).to_have_text("acme")
    assert page.locator("script[src*=plotly]").count() == 0
    page.unroute("**/series?*")
    expect(page.locator(".barlayer .trace")).to_have_count(len(LABELS))


def test_without_the_charts_script_the_figures_stay_and_the_next_view_tries_again(site, page):
    page.route("**/plotly.min.js", lambda route: route.abort())
    site([post(f"acme {HAPPY}")]).open("?topic=acme")
    expect(page.get_by_text("The chart's script could not be loaded.")).to_be_visible()
    expect(page.locator(".figure.posts")).to_have_text("1")
    page.unroute("**/plotly.min.js")
    page.get_by_role("link", name="All", exact=True).click()
    expect(page.locator(".barlayer .trace")).to_have_count(len(LABELS))


def test_days_follow_the_chosen_zone_through_a_change_of_the_clocks(site, page):
    start = 1_774_652_400  # midnight in Paris on 28 March 2026, the day before summer time
    site([post(f"acme {HAPPY}", at=start + 3600 * hour) for hour in range(71)]).open(
        "?topic=acme&range=all&step=day"
    )
    page.get_by_label("Time zone").select_option("Europe/Paris")
    with page.expect_download() as download:
        page.get_by_label("Save acme-series as csv").click()
    assert "2026-03-30T00:00:00+02:00" in Path(download.value.path()).read_text(encoding="utf-8-sig")
    page.get_by_text("As a table").click()
    expect(page.locator("#points tbody td:nth-child(6)")).to_have_text(["24", "23", "24"])


def test_an_unknown_topic_an_empty_range_and_examples_switched_off_say_so(site, page):
    shown = site([post(f"acme {ANGRY}")], examples={"enabled": False})
    shown.open("?topic=nobody")
    expect(page.get_by_role("alert")).to_contain_text("There is no topic 'nobody'")
    shown.open("?topic=acme&from=2020-01-01T00:00&to=2020-01-02T00:00")
    expect(page.get_by_text("No posts in this range")).to_be_visible()
    expect(page.get_by_text("No text is kept")).to_be_visible()


def test_a_topic_is_added_with_help_from_the_preview_then_edited_and_removed(site, page):
    site([post(f"@SouthwestAir {ANGRY} {n}") for n in range(5)]).open("?page=topics")
    rule = page.get_by_label(re.compile("^Rule"))
    rule.fill("😡 AND southwest")
    expect(page.locator(".faulty mark")).to_have_text("A")
    rule.fill("southwest")
    page.get_by_role("button", name="@southwestair").click()
    expect(page.get_by_text("5 of 5 recent posts match")).to_be_visible()
    page.get_by_label("Name", exact=True).fill("air & sea?")
    page.get_by_role("button", name="Add topic").click()
    row = page.get_by_role("row").filter(has_text="air & sea?")
    expect(row).to_contain_text("not filled")

    row.get_by_role("link", name="Edit").click()
    expect(rule).to_have_value(re.compile("southwest OR @southwestair", re.IGNORECASE))
    page.get_by_label("Words to read as neutral").fill("love, luv")
    page.get_by_role("button", name="Save").click()
    expect(row).to_contain_text("Read as neutral: love, luv")
    row.get_by_role("button", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(row).to_have_count(0)


def test_a_post_is_explained_and_its_correction_is_listed(site, page):
    site([post("acme is not good, it is terrible")]).open()
    page.locator(".card[data-key=acme] .quote").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(".verdict")).to_have_text("Negative")
    expect(dialog.locator(".term").filter(has_text="good")).to_have_attribute("title", re.compile("negated"))
    expect(dialog).to_contain_text("It changes no count")
    dialog.get_by_role("button", name="positive").click()
    dialog.get_by_role("link", name="See the labels").click()
    expect(page.locator(".panel").filter(has_text="1 label")).to_contain_text("acme is not good")


def test_a_word_of_the_lexicons_is_tinted_as_it_leans(site, page):
    site().open("?page=try&text=great+crew,+terrible+food")
    for word, side in {"great": "positive", "terrible": "negative"}.items():
        expect(page.locator(".term").filter(has_text=word)).to_have_class(re.compile(side))


def test_a_campaign_is_made_in_the_page_shows_its_result_and_marks_the_chart(site, page):
    texts = {"acme": [ANGRY] * 7 + [HAPPY] * 7, "globex": [ANGRY] * 14}
    records = [
        post(f"{name} {text}", at=NOON + 86_400 * day + 60 * n)
        for name, days in texts.items()
        for day, text in enumerate(days)
        for n in range(40)
    ]
    site(records, {name: name for name in texts}).open("?page=campaigns&tz=UTC")
    page.get_by_role("button", name="New campaign").click()
    for label, value in {"Name": "<b>sale", "Starts": "2026-01-08T00:00", "Ends": "2026-01-15T00:00"}.items():
        page.get_by_label(label, exact=True).fill(value)
    page.get_by_role("checkbox", name="globex").check()
    page.get_by_role("button", name="Save and show").click()
    expect(page.locator(".tile").filter(has_text="Net, against rivals")).to_contain_text("▲ up")
    expect(page.locator(".legendtext")).to_contain_text(["acme", "globex"])
    page.get_by_role("link", name="acme").click()
    expect(page.locator(".pickable .annotation-text").last).to_have_text("⚑ <b>sale")
    with page.expect_download() as download:
        page.get_by_role("link", name="Report").click()
    assert "<svg" in Path(download.value.path()).read_text(encoding="utf-8")
