"""LIWC dictionaries: numbered categories between two `%` lines, then words with their categories."""

import re

from models.lexicons.lexicon import Lexicon
from models.lines import Line

CATEGORY = re.compile(r"(\d+)\s+([^\t(]+)")  # LIWC 2015 adds a description: `30 affect (Affect)`
ENTRY = re.compile(r"([^\t]+?)\s*\t(.*)|(.+?)((?: +\d+)+)")
# LIWC 2007's `(02 134)125/464` and `<of>131/125` depend on a neighbour. After the slash is the usual case.
CONDITION = re.compile(r"(?:\([\d ]*\)|<\w+>)\d+/?")


def parse_liwc(name: str, lines: list[Line]) -> Lexicon:
    divider = next((index for index, line in enumerate(lines) if index and line.text == "%"), None)
    if divider is None:
        raise lines[0].fault("the list of categories that starts here needs a closing % line")
    categories = dict(map(_category, lines[1:divider]))
    words: dict[str, dict[str, float]] = {}
    prefixes: dict[str, dict[str, float]] = {}
    for line in lines[divider + 1 :]:
        entry = ENTRY.fullmatch(line.text)
        if not entry:
            raise line.fault("expected a word, a tab and the numbers of its categories")
        word = (entry[1] or entry[3]).casefold()
        values = (prefixes if word.endswith("*") else words).setdefault(word.rstrip("*"), {})
        for number in CONDITION.sub(" ", entry[2] or entry[4]).split():
            if number.lstrip("0") not in categories:
                raise line.fault(f"category {number} is not listed between the % lines")
            values[categories[number.lstrip("0")]] = 1.0
    return Lexicon(name, words, prefixes)


def _category(line: Line) -> tuple[str, str]:
    match = CATEGORY.match(line.text)
    if not match:
        raise line.fault("expected a category's number and name")
    return match[1].lstrip("0"), match[2].strip()
