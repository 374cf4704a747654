"""Records that could not be read."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from consumers.store.dead_letters import MAX_DEAD_LETTERS, read_dead_letters
from service.api.context import Context
from service.times import moment

router = APIRouter(tags=["status"])


class DeadLetterView(BaseModel):
    time: datetime
    position: str
    reason: str
    record: str = Field(description="Its start")


class DeadLetterList(BaseModel):
    dead_letters: list[DeadLetterView]


@router.get("/dead-letters")
def dead_letters(
    context: Context, limit: Annotated[int, Query(ge=1, le=MAX_DEAD_LETTERS)] = MAX_DEAD_LETTERS
) -> DeadLetterList:
    """Newest first."""
    return DeadLetterList(
        dead_letters=[
            DeadLetterView(time=moment(d.at), position=d.position, reason=d.reason, record=d.record)
            for d in read_dead_letters(context.store, limit)
        ]
    )
