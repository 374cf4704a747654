"""Every request of the API but scoring, which has a benchmark of its own."""

import time
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

import httpx

from benchmarks.endpoints.deployment import CAMPAIGN, TOPIC, Deployment
from benchmarks.endpoints.open_dashboards import announce_posts

TURNS = 5
API = "/api/v1/"
ZONE = "Asia/Kolkata"  # its days are made from quarter-hours, which is the costly case
RANGES = ("auto", "1h", "24h", "30d", "all")

# A row of the table and its requests, in an order that leaves the store as it was.
ROWS = {
    "Probes, status, metrics, `live`'s first event": [
        *("/healthz", "/readyz", "status", "/metrics", "/openapi.json", "live")
    ],
    "Listing or changing topics, campaigns, silences, labels and the rest": [
        *("topics", "topics/{name}", "POST topics", "PUT topics/{new}"),
        *("silences", "POST silences", "DELETE silences/{id}", "channels"),
        *("campaigns", "campaigns/{campaign}", "POST campaigns"),
        *("PUT campaigns/{new}", "DELETE campaigns/{new}"),
        *("labels", "POST labels", "POST labels/delete", "models", "POST retrain", "dead-letters"),
    ],
    "`overview`": [f"overview?range={name}" for name in RANGES],
    "`summary`, `series`": [
        f"topics/{{name}}/{part}range={name}"
        for part in ("summary?compare=true&", "series?")
        for name in RANGES
    ],
    "`series` of every minute or quarter-hour": [
        f"topics/{{name}}/series?step={step}" for step in ("minute", "quarter")
    ],
    "`examples`, `authors`": [
        f"topics/{{name}}/{part}" for part in ("examples", "examples?order=typical", "authors")
    ],
    "`drivers`": ["topics/{name}/drivers", "topics/{name}/drivers?from={start}"],
    "`rules/preview`, `labels/suggestions`": ["POST rules/preview", "labels/suggestions"],
    "`alerts`": ["alerts", "alerts?topic={name}&from={start}", "alerts?state=firing", "alerts/{alert}"],
    "A campaign's result or report": ["campaigns/{campaign}/result", "campaigns/{campaign}/report"],
    "The same with no rival": [
        "topics/{name}/comparison?from={start}&to={end}",
        "topics/{name}/comparison/report?from={start}&to={end}",
        "topics/{name}/report",
    ],
    "Every quarter-hour as CSV": ["topics/{name}/series?step=quarter&format=csv"],
    "Every alert as CSV": ["alerts?limit=10000&format=csv"],
    "`labels/export`": ["labels/export", "labels/export?as=csv"],
    "Showing, promoting or rolling back a model": [
        *("models/{version}", "POST models/{version}/promote", "POST models/rollback")
    ],
    "Removing a topic": ["DELETE topics/{new}"],
}


def request_seconds(made: Deployment) -> Iterator[tuple[str, float]]:
    """The median of each row's slowest request. No answer is shared, and every topic changes between them."""
    with httpx.Client(base_url=made.url, timeout=120) as client:
        _check_complete(client)
        values = {"name": TOPIC, "campaign": CAMPAIGN, "new": "new", "version": made.spare_model}
        values |= {"start": str(made.period.start), "end": str(made.end)}
        values["alert"] = client.get(f"{API}alerts").json()["alerts"][-1]["id"]
        bodies, seconds = _bodies(made), defaultdict(list)
        for request in [request for requests in ROWS.values() for request in requests] * TURNS:
            method, path = _method_and_path(request)
            url = httpx.URL(path.format_map(values)).copy_add_param("tz", ZONE)
            announce_posts(made.store, ["all", *made.rules])
            began = time.perf_counter()
            with client.stream(method, url, json=bodies.get(request)) as answer:
                next(answer.iter_lines()) if request == "live" else answer.read()
            seconds[request].append(time.perf_counter() - began)
            answer.raise_for_status()
            if request == "POST silences":
                values["id"] = answer.json()["id"]
    for row, requests in ROWS.items():
        yield row, max(median(seconds[request]) for request in requests)


def _bodies(made: Deployment) -> dict[str, object]:
    campaign = {
        "name": "new",
        "topic": TOPIC,
        "from": made.period.start,
        "to": made.end,
        "rivals": made.rivals,
    }
    return {
        "POST topics": {"name": "new", "rule": "acme"},
        "PUT topics/{new}": {"rule": "acme OR globex"},
        "POST rules/preview": {"rule": "love OR music"},
        "POST silences": {"topic": TOPIC, "minutes": 5},
        "POST campaigns": campaign,
        "PUT campaigns/{new}": campaign,
        "POST labels": {"text": "the new update is sick", "label": "positive"},
        "POST labels/delete": {"text": "the new update is sick"},
    }


def _method_and_path(request: str) -> tuple[str, str]:
    method, _, path = request.rpartition(" ")
    return method or "GET", path if path.startswith("/") else API + path


def _check_complete(client: httpx.Client) -> None:
    def route(method: str, path: str) -> str:
        parts = ("*" if "{" in part else part for part in path.partition("?")[0].split("/"))
        return f"{method.upper()} {'/'.join(parts)}"

    paths = client.get("/openapi.json").json()["paths"]
    offered = {route(method, path) for path, methods in paths.items() for method in methods}
    timed = {route(*_method_and_path(request)) for requests in ROWS.values() for request in requests}
    if missing := offered - timed - {f"POST {API}score"}:
        raise SystemExit(f"Add these requests to the benchmark: {', '.join(sorted(missing))}")
