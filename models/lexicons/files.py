"""Reads a lexicon file, telling its format from its content."""

from collections.abc import Callable
from pathlib import Path

from models.errors import MoodwireError
from models.lexicons.lexicon import Lexicon
from models.lexicons.lists import is_comment, parse_valued_list, parse_word_list
from models.lexicons.liwc import parse_liwc
from models.lexicons.sentiwordnet import match_synset, parse_sentiwordnet
from models.lines import Line, read_lines


def read_lexicon(path: Path) -> Lexicon:
    lines = read_lines(path)
    rows = [line for line in lines if not is_comment(line)]
    lexicon = _parser(rows)(path.stem, lines) if rows else None
    if not (lexicon and lexicon.categories):
        raise MoodwireError(f"{path}: the lexicon has no entries")
    return lexicon


def _parser(rows: list[Line]) -> Callable[[str, list[Line]], Lexicon]:
    if rows[0].text == "%":
        return parse_liwc
    if match_synset(rows[0]):
        return parse_sentiwordnet
    return parse_valued_list if any("\t" in row.text for row in rows) else parse_word_list
