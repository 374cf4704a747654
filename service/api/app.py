"""Puts the API together."""

import json

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from consumers.outage import Outage
from consumers.topics.editing import NoSuchTopic, TopicConflict
from consumers.topics.parser import RuleError
from models.errors import MoodwireError
from service.api.context import Services
from service.api.export import CsvExport
from service.api.guard import Guard
from service.api.pulse import Pulse
from service.api.routes import (
    alerts,
    campaigns,
    counts,
    dead_letters,
    insights,
    labels,
    live,
    models,
    overview,
    probes,
    score,
    status,
    topics,
)
from service.api.sharing import Sharing
from service.api.shortcut import Shortcut
from service.campaigns.campaign import CampaignConflict, NoSuchCampaign
from service.dashboard.serving import add_pages
from service.retraining.registry import NoSuchModel

PREFIX = "/api/v1"
ROUTERS = [
    score.router,
    status.router,
    topics.router,
    counts.router,
    insights.router,
    alerts.router,
    campaigns.router,
    labels.router,
    models.router,
    overview.router,
    live.router,
    dead_letters.router,
]
DESCRIPTION = "Add `format=csv` to any GET for its first list as CSV, or with `table=KEY,KEY` for others."
MAX_FAULTS = 20
STATUSES = {
    NoSuchTopic: 404,
    NoSuchModel: 404,
    NoSuchCampaign: 404,
    TopicConflict: 409,
    CampaignConflict: 409,
    Outage: 503,
}


def create_app(services: Services) -> FastAPI:
    app = FastAPI(title="Moodwire", version="1", description=DESCRIPTION, docs_url=None, redoc_url=None)
    app.state.services = services
    app.state.pulse = Pulse(services.store)
    for router in ROUTERS:
        app.include_router(router, prefix=PREFIX)
    app.include_router(probes.router)
    add_pages(app, has_token=services.settings.api.token is not None)
    app.add_middleware(Sharing)
    app.add_middleware(CsvExport)
    app.add_middleware(Shortcut, app, f"{PREFIX}/score", score.score)
    app.add_middleware(Guard, settings=services.settings.api)  # the last added is the first to see a request

    @app.exception_handler(MoodwireError)
    def explain(request: Request, error: MoodwireError) -> JSONResponse:
        place = {"position": error.position, "problem": error.problem} if isinstance(error, RuleError) else {}
        return JSONResponse({"detail": str(error), **place}, STATUSES.get(type(error), 422))

    @app.exception_handler(RequestValidationError)
    def name_faults(request: Request, error: RequestValidationError) -> Response:
        """Without the input, which may be huge or hold what JSON can't, such as NaN."""
        faults = [
            {key: fault[key] for key in ("loc", "msg", "type")} for fault in error.errors()[:MAX_FAULTS]
        ]
        return Response(json.dumps({"detail": faults}), 422, media_type="application/json")

    @app.exception_handler(UnicodeEncodeError)
    def refuse_half_character(request: Request, error: UnicodeEncodeError) -> JSONResponse:
        half = ascii(error.object[error.start])
        return JSONResponse({"detail": f"A text holds {half}, which is only half of a character."}, 422)

    return app
