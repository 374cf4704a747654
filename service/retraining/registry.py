"""Which models are stored, and which of them is active."""

from dataclasses import dataclass

from consumers.store.config import read_config
from consumers.store.connection import Store
from consumers.store.models import Entry, Swap, read_entries, read_swaps, way_back
from models.errors import MoodwireError


class NoSuchModel(MoodwireError):
    pass


@dataclass(frozen=True)
class Registry:
    active: str | None
    base: str | None
    entries: dict[str, Entry]  # newest first
    swaps: list[Swap]  # newest first

    @property
    def previous(self) -> str | None:
        """Where a rollback leads."""
        return next((version for version in way_back(self.swaps) if version in self.entries), None)

    def find(self, name: str) -> Entry:
        """By its version or the start of it, or as `active`, `previous` or `base`."""
        start = {"active": self.active, "previous": self.previous, "base": self.base}.get(name, name)
        found = [version for version in self.entries if start and version.startswith(start)]
        if len(found) > 1:
            raise MoodwireError(f"{name!r} could be model {' or '.join(found)}.")
        if not found:
            raise NoSuchModel(f"There is no model {name!r}. `moodwire models list` shows those there are.")
        return self.entries[found[0]]


def read_registry(store: Store) -> Registry:
    config = read_config(store)
    return Registry(config.model, config.base_model, read_entries(store), read_swaps(store))
