"""Reads the small line-based files that training takes: lexicons and event files."""

from pathlib import Path
from typing import NamedTuple

from bs4.dammit import UnicodeDammit

from models.errors import MoodwireError


class Line(NamedTuple):
    path: Path
    number: int
    text: str

    def fault(self, cause: str) -> MoodwireError:
        return MoodwireError(f"{self.path}, line {self.number}: {cause}")


def read_lines(path: Path) -> list[Line]:
    """Stripped, and without the blank ones. Bing Liu's lists, among others, are published in Latin-1."""
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    lines = (Line(path, number, line.strip()) for number, line in enumerate(text.splitlines(), 1))
    return [line for line in lines if line.text]
