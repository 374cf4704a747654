"""What a restore does with things that Redis may hold too."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass
class Merged:
    """Names, by what became of them. The rest were in Redis as they are in the backup."""

    added: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # Redis has another version, which stays

    @property
    def written(self) -> list[str]:
        return self.added + self.replaced

    def extend(self, other: Merged) -> None:
        self.added += other.added
        self.replaced += other.replaced
        self.kept += other.kept


def merge[Value](
    saved: Mapping[str, Value], stored: Mapping[str, Value], replaces: Callable[[str], bool]
) -> Merged:
    """`replaces` is asked about each name that has two different values."""
    merged = Merged()
    for name, value in saved.items():
        if name not in stored:
            merged.added.append(name)
        elif stored[name] != value:
            (merged.replaced if replaces(name) else merged.kept).append(name)
    return merged
