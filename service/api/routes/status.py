"""How the deployment stands."""

import time

from fastapi import APIRouter

from consumers.status import read_status
from service.api.context import Context
from service.api.views.status import StatusView, status_view

router = APIRouter(tags=["status"])


@router.get("/status")
def status(context: Context) -> StatusView:
    now = time.time()
    return status_view(read_status(context.store, now), now)
