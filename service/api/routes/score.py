"""Scoring posts on request. The body is read by the decoder that the consumers use."""

from contextlib import suppress
from typing import Annotated

import msgspec
from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from consumers.formats.decoder import Decoder
from consumers.formats.fields import Fields
from consumers.formats.outcomes import Post, Text
from consumers.formats.posts import Decoded
from consumers.formats.repair import repair_json
from consumers.topics.neutral_words import muted_tokens, phrases_of
from models.blend import Classifier
from models.errors import MoodwireError
from models.explanation import explain as explanations_of
from models.model import Model
from models.results import result_columns
from models.text.scanner import tokenise
from service.api.context import known_topic
from service.scoring.json_output import lines_of

router = APIRouter(tags=["score"])

MAX_POSTS, MAX_EXPLAINED_POSTS, MAX_EXPLAINED_CHARACTERS = 10_000, 100, 100_000
# Scoring this much takes less time than handing it to a thread.
INLINE_BYTES = 20_000
DECODER = Decoder(Fields())
BODY = {
    "content": {"application/json": {"example": {"text": "not bad at all", "lang": "en"}}},
    "required": True,
}


class Many(msgspec.Struct):
    texts: list[msgspec.Raw] | None = None
    posts: list[msgspec.Raw] | None = None


class BareTexts(msgspec.Struct, forbid_unknown_fields=True):
    """The usual large request, which has nothing for the decoder to recognise."""

    texts: Annotated[list[Text], msgspec.Meta(max_length=MAX_POSTS)]


class Query(msgspec.Struct, frozen=True):
    """Read here, because FastAPI's own reading would take as long as scoring the post."""

    explain: Annotated[bool, msgspec.Meta(description="Add each feature's part in each classifier")] = False
    classifier: Classifier | None = None
    topic: Annotated[str, msgspec.Meta(description="Read this topic's neutral words as neutral")] = ""


NO_QUERY = Query()
PARAMETERS = [
    {"name": name, "in": "query", "schema": schema}
    for name, schema in msgspec.json.schema(Query)["$defs"]["Query"]["properties"].items()
]
BARE_TEXTS = msgspec.json.Decoder(BareTexts)
ENVELOPE = msgspec.json.Decoder(Many | list[msgspec.Raw])


@router.post("/score", openapi_extra={"requestBody": BODY, "parameters": PARAMETERS})
async def score(request: Request) -> Response:
    """One post gives one result. A list, bare or under `texts` or `posts`, gives `results`."""
    body, services, query = await request.body(), request.app.state.services, NO_QUERY
    if request.scope["query_string"]:
        try:
            query = msgspec.convert(dict(request.query_params), Query, strict=False)
        except msgspec.ValidationError as error:
            raise MoodwireError(f"The query is wrong: {error}") from error
    topic = await run_in_threadpool(known_topic, query.topic, services) if query.topic else None
    arguments = (
        body,
        services.model.current,
        query.classifier,
        query.explain,
        topic.neutral_words if topic else (),
    )
    is_quick = len(body) <= INLINE_BYTES and not query.explain
    answer = _answer(*arguments) if is_quick else await run_in_threadpool(_answer, *arguments)
    return Response(answer, media_type="application/json")


def _answer(
    body: bytes, model: Model, classifier: Classifier | None, explain: bool, neutral_words: tuple[str, ...]
) -> bytes:
    decoded, is_list = _decode(body)
    for record, reason in decoded.rejected:
        raise MoodwireError(f"Post {record + 1}: {reason}.")
    posts = decoded.posts
    if decoded.skipped:
        raise MoodwireError("A delete, a notice or an empty record is no post, and can't be scored.")
    _check_count(len(posts))
    tokens = tokenise(posts.texts)
    muted = muted_tokens(tokens, phrases_of(neutral_words)) if neutral_words else None
    results = result_columns(model.score(tokens, posts.langs, classifier=classifier, muted=muted))
    explanations = None
    if explain:
        if len(posts) > MAX_EXPLAINED_POSTS or sum(map(len, posts.texts)) > MAX_EXPLAINED_CHARACTERS:
            raise MoodwireError(
                f"At most {MAX_EXPLAINED_POSTS} posts and {MAX_EXPLAINED_CHARACTERS:,} characters "
                "are explained at once."
            )
        explanations = explanations_of(model, posts.texts, muted)
    lines = lines_of(posts, results, explanations)
    return msgspec.json.encode(lines[0] if not is_list and len(lines) == 1 else {"results": lines})


def _decode(body: bytes) -> tuple[Decoded, bool]:
    """The posts, and whether they came as a list."""
    with suppress(ValueError, RecursionError):
        texts = BARE_TEXTS.decode(body).texts
        return DECODER.from_posts(list(map(Post, texts))), True
    many = _records(body)
    return DECODER.decode([body] if many is None else many), many is not None


def _records(body: bytes) -> list[bytes] | None:
    """None if the body is itself one record."""
    try:
        try:
            envelope = ENVELOPE.decode(body)
        except msgspec.DecodeError:
            envelope = ENVELOPE.decode(repair_json(body))
    except (ValueError, RecursionError) as error:
        raise MoodwireError(
            f'The body must be JSON such as {{"text": "…"}}, or a list of those: {error}'
        ) from error
    items = envelope if isinstance(envelope, list) else envelope.posts or envelope.texts
    if items is None:
        return None if envelope == Many() else []
    _check_count(len(items))
    return [b'{"text":%b}' % item if item.startswith(b'"') else item for item in map(bytes, items)]


def _check_count(posts: int) -> None:
    if posts > MAX_POSTS:
        raise MoodwireError(f"That is {posts:,} posts, and a request may have {MAX_POSTS:,}.")
