"""The stored models: what the gate made of them, promotion and rollback."""

from fastapi import APIRouter
from pydantic import BaseModel

from consumers.store.labels import is_worker_alive
from service.api.context import Context
from service.retraining import promotion
from service.retraining.schedule import request_retrain
from service.retraining.views import InUse, Overview, VersionView, in_use, overview, version_view

router = APIRouter(tags=["models"])


class Requested(BaseModel):
    worker_running: bool


@router.get("/models")
def list_models(context: Context) -> Overview:
    """Versions, the worker's decisions, and swaps; each newest first."""
    return overview(context.store)


@router.get("/models/{version}")
def show_model(version: str, context: Context) -> VersionView:
    """Also by the start of a version, or as `active`, `previous` or `base`."""
    return version_view(context.store, version)


@router.post("/models/{version}/promote")
def promote(version: str, context: Context) -> InUse:
    """Makes it active, whatever the gate said."""
    promotion.promote(context.store, version)
    context.model.refresh()
    return in_use(context.store)


@router.post("/models/rollback")
def roll_back(context: Context) -> InUse:
    """Goes back one model. The worker leaves it until there are new labels."""
    promotion.roll_back(context.store)
    context.model.refresh()
    return in_use(context.store)


@router.post("/retrain", status_code=202)
def retrain(context: Context) -> Requested:
    """Asks the worker to try now. Its decision appears in `/models`."""
    request_retrain(context.store)
    return Requested(worker_running=is_worker_alive(context.store))
