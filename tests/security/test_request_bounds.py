"""Goes through the API's own description, so a new route is covered as soon as it exists."""

import re

import pytest

from service.api.guard import MAX_BODY_BYTES
from service.settings import Settings
from tests.support.api import client_of
from tests.support.stack import HAPPY, NOON, Stack, post, settings_for

MAX_ANSWER_BYTES = 5_000_000
PATHS = client_of(Settings()).app.openapi()["paths"]
ROUTES = [(method, path) for path, methods in PATHS.items() for method in methods]
CAMPAIGN = {"name": "c", "topic": "acme", "from": "2026-01-01", "to": "2026-01-02"}
LONG = "a" * 200_000


def parameters(method, path):
    return {each["name"]: each["schema"] for each in PATHS[path][method].get("parameters", ())}


def address(path):
    return re.sub(r"{\w+}", "acme", path)


@pytest.fixture(scope="module")
def api(redis_url):
    settings = settings_for(redis_url, {"acme": "acme"})
    Stack(settings).feed([post(f"acme {HAPPY}", 1, NOON), post(f"acme {HAPPY}", 2, NOON - 86_400)])
    return client_of(settings)


@pytest.mark.parametrize(("method", "path"), [r for r in ROUTES if "requestBody" in PATHS[r[1]][r[0]]])
def test_too_large_a_body_is_refused(api, method, path):
    json = {"Content-Type": "application/json"}
    assert (
        api.request(method, address(path), content=b" " * (MAX_BODY_BYTES + 1), headers=json).status_code
        == 413
    )
    assert api.request(method, address(path), content=b"[" * 100_000, headers=json).status_code in (400, 422)


def test_every_number_in_a_query_has_bounds():
    schemas = [schema for route in ROUTES for schema in parameters(*route).values()]
    numbers = [
        one for s in schemas for one in s.get("anyOf", [s]) if one.get("type") in ("integer", "number")
    ]
    assert numbers and all({"minimum", "maximum"} <= number.keys() for number in numbers)


@pytest.mark.parametrize("path", [path for method, path in ROUTES if "from" in parameters(method, path)])
@pytest.mark.parametrize("tz", ["UTC", "Pacific/Kiritimati"])
def test_any_range_gets_a_small_answer_or_a_refusal(api, path, tz):
    ranges = [
        ("0001-01-01T00:00:00", "9999-12-31T23:59:59"),
        ("1971-01-01T00:00:00", "8000-01-01T00:00:00"),
        ("2026-01-01T00:00:00", "8000-01-01T00:00:00"),
        ("9999-12-31T00:00:00", "0001-01-01T00:00:00"),
        ("-1e300", "1e300"),
        ("nan", "inf"),
    ]
    for start, end in ranges:
        answer = api.get(
            address(path), params={"from": start, "to": end, "tz": tz, "step": "minute", "compare": 1}
        )
        assert answer.status_code in (200, 422) and len(answer.content) < MAX_ANSWER_BYTES, (start, end)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("score", ["a"] * 10_001),
        ("score", {"text": LONG}),
        ("score?explain=true", ["a"] * 101),
        ("labels", [{"text": "a", "label": "neutral"}] * 10_001),
        ("labels", {"text": LONG, "label": "neutral"}),
        ("topics", {"name": LONG, "rule": "a"}),
        ("topics", {"name": "a", "rule": LONG}),
        ("topics", {"name": "a", "rule": "a", "neutral_words": ["a"] * 51}),
        ("rules/preview", {"rule": "(" * 1000 + "a" + ")" * 1000}),
        ("silences", {"topic": "*", "minutes": 1e300}),
        ("silences", {"topic": "*", "minutes": 1, "reason": LONG}),
        ("silences", {"topic": LONG, "minutes": 1}),
        ("campaigns", CAMPAIGN | {"name": LONG}),
        ("campaigns", CAMPAIGN | {"rivals": [f"t{number}" for number in range(1000)]}),
        ("campaigns", CAMPAIGN | {"to": "9999-12-31"}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_value_past_its_limit_is_refused(api, path, body):
    assert api.post(f"/api/v1/{path}", json=body).status_code in (404, 413, 422)
