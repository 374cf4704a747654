"""Puts the API together."""

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from consumers.outage import Outage
from models.errors import MoodwireError
from service.api.context import Services
from service.api.guard import Guard
from service.api.routes import alerts, counts, probes, score, status, topics

ROUTERS = [
    status.router,
    topics.router,
    counts.router,
    score.router,
    alerts.router,
]


def create_app(services: Services) -> FastAPI:
    app = FastAPI(title="Moodwire", version="1", redoc_url=None)
    app.state.services = services
    for router in ROUTERS:
        app.include_router(router, prefix="/api/v1")
    app.include_router(probes.router)
    app.add_middleware(Guard, token=services.settings.api.token)

    @app.exception_handler(MoodwireError)
    def explain(request: Request, error: MoodwireError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 503 if isinstance(error, Outage) else 422)

    return app
