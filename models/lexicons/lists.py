"""Plain lists: words of one polarity, as Bing Liu's are, or words with a signed value, as VADER's are."""

import math
import re
from collections import defaultdict
from statistics import fmean

from models.errors import MoodwireError
from models.lexicons.lexicon import Lexicon
from models.lines import Line

POLARITY = re.compile(r"(?<![a-z])(pos|neg)(?:itives?|atives?|(?![a-z]))")
QUOTED = re.compile(r'^"(.+)"$')
VALUE_WITHOUT_TAB = re.compile(r'\S+\s*[,; ]\s*"?[-+]?[\d.,]*\d"?')
HEADER_WORDS = ("word", "term", "token", "phrase")


def parse_word_list(name: str, lines: list[Line]) -> Lexicon:
    """The polarity is named in the header comment or the file's name."""
    words = [line for line in lines if not is_comment(line)]
    if VALUE_WITHOUT_TAB.fullmatch(words[-1].text):
        raise words[-1].fault("a word and its value need a tab between them")
    title = next((line.text for line in lines if line.text.startswith("; Opinion Lexicon:")), name)
    named = set(POLARITY.findall(title.casefold()))
    if len(named) != 1:
        raise MoodwireError(
            f"{lines[0].path}: a list of bare words needs either 'positive' or 'negative' in its file name; "
            "a list with values needs a tab between word and value"
        )
    values = {"positive" if "pos" in named else "negative": 1.0}
    return Lexicon(name, {line.text.casefold(): values for line in words})


def parse_valued_list(name: str, lines: list[Line]) -> Lexicon:
    """Further columns are ignored. A word listed twice gets the mean."""
    rows = [line for line in lines if not is_comment(line)]
    if _cells(rows[0])[0].casefold().startswith(HEADER_WORDS) and _value(rows[0]) is None:
        del rows[0]
    scores = defaultdict(list)
    for line in rows:
        value = _value(line)
        if value is None:
            raise line.fault(f"expected a word, a tab and a number such as -1.5, not {line.text[:60]!r}")
        scores[_cells(line)[0].casefold()].append(value)
    means = {word: fmean(values) for word, values in scores.items()}
    words = {
        word: {"positive" if mean > 0 else "negative": abs(mean)} for word, mean in means.items() if mean
    }
    return Lexicon(name, words)


def is_comment(line: Line) -> bool:
    """With a value, `;)` and `#fail` are entries."""
    return line.text.startswith((";", "#")) and _value(line) is None


def _cells(line: Line) -> list[str]:
    """A quote mark counts only around a whole cell: faces have them too."""
    return [QUOTED.sub(r"\1", cell.strip()) for cell in line.text.split("\t")]


def _value(line: Line) -> float | None:
    try:
        value = float(_cells(line)[1].replace("−", "-"))
    except IndexError, ValueError:
        return None
    return value if math.isfinite(value) else None
