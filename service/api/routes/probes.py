"""Probes and Prometheus metrics."""

from fastapi import APIRouter, HTTPException, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from consumers.store.config import read_config
from models.errors import MoodwireError
from service.api.context import Context
from service.api.gauges import StoreGauges

router = APIRouter(tags=["operations"])


@router.get("/healthz")
async def healthz() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@router.get("/readyz")
def readyz(context: Context) -> dict[str, str]:
    """Redis answers too."""
    try:
        read_config(context.store)
    except MoodwireError as error:
        # Anyone may ask a probe, so the reason, which names Redis's address, stays out of it.
        raise HTTPException(503, "Redis is not available.") from error
    return {"status": "ready"}


@router.get("/metrics", response_class=Response)
def metrics(context: Context) -> Response:
    gauges = StoreGauges(context.store, context.settings.metrics)
    return Response(generate_latest() + generate_latest(gauges), media_type=CONTENT_TYPE_LATEST)
