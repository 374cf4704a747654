"""The registry as the API and the CLI show it."""

from datetime import datetime
from typing import Any

from msgspec import to_builtins
from pydantic import BaseModel, Field

from consumers.store.connection import Store
from consumers.store.models import Entry, Origin
from service.retraining.records import Decision, read_decisions, read_report
from service.retraining.registry import Registry, read_registry
from service.retraining.schedule import read_standing
from service.times import moment


class ScoreView(BaseModel):
    name: str = Field(description="`labels` and `general` are macro recall; `behaviour` is a pass rate")
    posts: int
    active: float = Field(description="Of the model that was active then")
    candidate: float
    base: float | None


class VersionView(BaseModel):
    version: str
    active: bool
    previous: bool
    origin: Origin
    created_at: datetime
    size: int
    base: str | None = Field(description="What it was adapted from")
    labels: int = 0
    promoted: bool | None = Field(default=None, description="The gate's verdict; null if it gave none")
    reason: str = ""
    compared_with: str | None = None
    scores: list[ScoreView] = []
    data: dict[str, Any] = {}
    settings: dict[str, Any] = {}


class DecisionView(BaseModel):
    at: datetime
    promoted: bool
    reason: str
    version: str | None = Field(description="Null if no candidate was built")
    labels: int


class SwapView(BaseModel):
    at: datetime
    version: str
    previous: str
    reason: str


class InUse(BaseModel):
    active: str | None
    previous: str | None = Field(description="Where a rollback leads")


class Overview(InUse):
    base: str | None = Field(description="The model in the settings")
    held: bool = Field(description="After a rollback, until there are new labels or a person promotes")
    versions: list[VersionView]
    decisions: list[DecisionView]
    swaps: list[SwapView]


def in_use(store: Store) -> InUse:
    registry = read_registry(store)
    return InUse(active=registry.active, previous=registry.previous)


def version_view(store: Store, name: str) -> VersionView:
    registry = read_registry(store)
    view = _view(store, registry, registry.find(name))
    if not view.data:
        # The worker didn't build it, so its file is the only record.
        metadata = _metadata(store, view.version)
        view.data, view.settings = metadata.get("data", {}), metadata.get("settings", {})
    return view


def _metadata(store: Store, version: str) -> dict[str, Any]:
    """Empty for a damaged file, which can still be looked at. Only this view needs numba, slow to import."""
    from consumers.pipeline.shared_model import fetch_model
    from models.model_file import ModelFileError

    try:
        return fetch_model(store, version).model.metadata
    except ModelFileError:
        return {}


def decision_view(decision: Decision) -> DecisionView:
    return DecisionView(**_fields(decision, "at"))


def overview(store: Store) -> Overview:
    """Every list is newest first."""
    registry = read_registry(store)
    return Overview(
        active=registry.active,
        previous=registry.previous,
        base=registry.base,
        held=read_standing(store).held,
        versions=[_view(store, registry, entry) for entry in registry.entries.values()],
        decisions=[decision_view(decision) for decision in read_decisions(store)],
        swaps=[SwapView(**_fields(swap, "at")) for swap in registry.swaps],
    )


def _view(store: Store, registry: Registry, entry: Entry) -> VersionView:
    return VersionView(
        active=entry.version == registry.active,
        previous=entry.version == registry.previous,
        **_fields(entry, "created_at"),
        **to_builtins(read_report(store, entry.version) or {}),
    )


def _fields(record: object, time_field: str) -> dict[str, Any]:
    fields: dict[str, Any] = to_builtins(record)
    return fields | {time_field: moment(fields[time_field])}
