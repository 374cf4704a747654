"""Scoring posts on request. The body is read by the decoder that the consumers use."""

from typing import Annotated, NamedTuple

import msgspec
from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from consumers.formats.decoder import Decoder
from consumers.formats.fields import Fields
from consumers.formats.outcomes import Text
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
# About 5 ms of work, for which a thread would hold the interpreter too.
INLINE_BYTES = 200_000
DECODER = Decoder(Fields())
BODY = {
    "content": {"application/json": {"example": {"text": "not bad at all", "lang": "en"}}},
    "required": True,
}


class Many(msgspec.Struct):
    texts: list[msgspec.Raw] | None = None
    posts: list[msgspec.Raw] | None = None


class BareTexts(msgspec.Struct, forbid_unknown_fields=True):
    """The usual request, which has nothing for the decoder to recognise."""

    text: Text | None = None
    texts: list[Text] | None = None


class Asked(NamedTuple):
    texts: list[str]
    ids: list[str] | None
    langs: list[str] | None
    is_list: bool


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
    texts, ids, langs, is_list = _bare_texts(body) or _posts(body)
    _check_count(len(texts))
    tokens = tokenise(texts)
    muted = muted_tokens(tokens, phrases_of(neutral_words)) if neutral_words else None
    results = result_columns(model.score(tokens, langs, classifier=classifier, muted=muted))
    explanations = None
    if explain:
        if len(texts) > MAX_EXPLAINED_POSTS or sum(map(len, texts)) > MAX_EXPLAINED_CHARACTERS:
            raise MoodwireError(
                f"At most {MAX_EXPLAINED_POSTS} posts and {MAX_EXPLAINED_CHARACTERS:,} characters "
                "are explained at once."
            )
        explanations = explanations_of(model, texts, muted)
    lines = lines_of(ids, texts, results, explanations)
    return msgspec.json.encode({"results": lines} if is_list else lines[0])


def _bare_texts(body: bytes) -> Asked | None:
    try:
        bare = BARE_TEXTS.decode(body)
    except ValueError, RecursionError:
        return None
    if bare.text is None:
        return Asked(bare.texts, None, None, is_list=True) if bare.texts else None
    return Asked([bare.text], None, None, is_list=False) if bare.texts is None else None


def _posts(body: bytes) -> Asked:
    many = _records(body)
    decoded = DECODER.decode([body] if many is None else many)
    for record, reason in decoded.rejected:
        raise MoodwireError(f"Post {record + 1}: {reason}.")
    if decoded.skipped:
        raise MoodwireError("A delete, a notice or an empty record is no post, and can't be scored.")
    posts = decoded.posts
    return Asked(posts.texts, posts.ids, posts.langs, is_list=many is not None or len(posts) != 1)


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
