"""Server-sent events that tell a page when to read again."""

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

router = APIRouter(tags=["status"])


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


@router.get("/live", response_class=EventStream)
async def live(request: Request) -> EventStream:
    """An endless stream of JSON events, about one a second and more while posts arrive.

    Each has `status`, the `firing` alerts, the topics that `changed`, a `tick` that moves with the counts,
    and a `slow_tick` that moves every few seconds; or only `error`, while Redis is away. Add `tick=…` to any
    GET to share one answer with everyone who asks the same.
    """
    # The second header stops nginx from holding events back.
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return EventStream(request.app.state.pulse.events(), headers=headers)
