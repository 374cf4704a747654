"""One line of the doctor's report."""

from typing import Literal, NamedTuple

Level = Literal["ok", "warning", "fault"]


class Finding(NamedTuple):
    level: Level
    area: str
    text: str  # of a warning or a fault, with the remedy

    def __str__(self) -> str:
        # Keys and reasons come from records, which must not steer the terminal.
        text = "".join(letter if letter.isprintable() else " " for letter in self.text)
        return f"{self.level:<8} {self.area:<9} {text}"
