"""Puts the API together."""

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from consumers.outage import Outage
from consumers.topics.editing import NoSuchTopic, TopicConflict
from consumers.topics.parser import RuleError
from models.errors import MoodwireError
from service.api.context import Services
from service.api.guard import Guard
from service.api.routes import alerts, counts, insights, probes, score, status, topics

ROUTERS = [
    status.router,
    topics.router,
    counts.router,
    insights.router,
    score.router,
    alerts.router,
]
STATUSES = {NoSuchTopic: 404, TopicConflict: 409, Outage: 503}


def create_app(services: Services) -> FastAPI:
    app = FastAPI(title="Moodwire", version="1", redoc_url=None)
    app.state.services = services
    for router in ROUTERS:
        app.include_router(router, prefix="/api/v1")
    app.include_router(probes.router)
    app.add_middleware(Guard, token=services.settings.api.token)

    @app.exception_handler(MoodwireError)
    def explain(request: Request, error: MoodwireError) -> JSONResponse:
        place = {"position": error.position, "problem": error.problem} if isinstance(error, RuleError) else {}
        return JSONResponse({"detail": str(error), **place}, STATUSES.get(type(error), 422))

    return app
