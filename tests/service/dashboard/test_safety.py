import re
from urllib.parse import urlencode

import httpx
from playwright.sync_api import expect

from tests.support.stack import ANGRY, post

MARKUP = '<img src=x onerror="document.title=1"><i id=planted>'


def test_markup_in_posts_and_names_stays_text_and_every_page_fits_a_phone(site, page):
    page.set_viewport_size({"width": 375, "height": 700})
    records = [post(f"acme {ANGRY} {MARKUP}", author=MARKUP), f'{{"a": "{MARKUP}'.encode()]
    shown = site(records, {MARKUP: "acme"})
    for view in (
        {},
        {"topic": MARKUP},
        {"page": "topics"},
        {"page": "models"},
        {"page": "try", "text": MARKUP},
    ):
        shown.open(f"?{urlencode(view)}")
        expect(page.locator("main")).to_contain_text("onerror")
        if "topic" in view:
            page.locator(".post").first.click()
            expect(page.get_by_role("dialog")).to_contain_text(MARKUP)
        expect(page.locator(".loading")).to_have_count(0)
        assert page.locator("main img, #planted").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    policy = httpx.get(shown.url).headers["content-security-policy"]
    assert "script-src 'self';" in policy
    assert "unsafe" not in policy


def test_a_person_signs_in_reaches_the_view_that_was_asked_for_and_signs_out(site, page):
    site([post("acme")], api={"token": "s3cret &+é"}).open("?page=topics")
    for token in "wrong", "s3cret &+é":
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.get_by_text("not the token" if token == "wrong" else "Add a topic")).to_be_visible()
    expect(page.locator("#totals")).to_contain_text("1 post")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()


def test_another_site_can_neither_write_nor_read(site, page):
    shown = site()
    # To a browser the same server under another name is another site, and a probe has no policy of its own.
    page.goto(f"{shown.url.replace('127.0.0.1', 'localhost')}/healthz")
    for options in {"method": "POST", "body": '{"name": "a", "rule": "a"}'}, {}:
        with page.expect_response(re.compile("topics")) as answer:
            request = [f"{shown.url}/api/v1/topics", options | {"mode": "no-cors"}]
            page.evaluate("([url, options]) => void fetch(url, options).catch(() => {})", request)
        assert answer.value.status == 403


def test_the_api_reference_needs_no_other_server(site, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    shown = site()
    shown.open("docs")
    expect(page.locator('[data-path="/api/v1/overview"]')).to_be_visible()
    assert all(url.startswith((shown.url, "data:")) for url in asked)
