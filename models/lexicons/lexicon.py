"""What every lexicon format is read into."""

from collections.abc import Mapping
from dataclasses import dataclass, field

Values = Mapping[str, float]  # by category; each is above 0


@dataclass(frozen=True)
class Lexicon:
    """Words are case-folded. A signed score is split into the categories `positive` and `negative`."""

    name: str
    words: Mapping[str, Values]
    prefixes: Mapping[str, Values] = field(default_factory=dict)  # `happi*` is stored as `happi`

    @property
    def categories(self) -> tuple[str, ...]:
        entries = (*self.words.values(), *self.prefixes.values())
        return tuple(sorted({category for values in entries for category in values}))

    def values(self, word: str) -> Values:
        """The word's own entry, else that of its longest prefix, else nothing."""
        if word in self.words:
            return self.words[word]
        for length in range(len(word) if self.prefixes else 0, 0, -1):
            if word[:length] in self.prefixes:
                return self.prefixes[word[:length]]
        return {}
