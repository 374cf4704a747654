"""The published lexicons and the supplement's, merged into one score for each word."""

from collections import defaultdict
from pathlib import Path

from models.lexicons.files import read_lexicon
from models.lines import read_lines
from models.shipped.data import SUPPLEMENT, data_file

LIU_SCORE = 2.0  # on VADER's scale, from -4 to 4


def published_scores(folder: Path) -> dict[str, float]:
    """The mean of VADER and Hu and Liu's lists, so a word that only one of them has counts half."""
    scores: defaultdict[str, float] = defaultdict(float)
    for name, scale in {
        "vader_lexicon": 1.0,
        "liu-positive-words": LIU_SCORE,
        "liu-negative-words": LIU_SCORE,
    }.items():
        for word, values in read_lexicon(data_file(folder, f"lexicons/{name}.txt")).words.items():
            scores[word] += scale * (values.get("positive", 0) - values.get("negative", 0)) / 2
    return dict(scores)


def supplement_scores() -> dict[str, float]:
    """Emoji and slang, from -4 to 4. A 0 overrules the published lexicons."""
    cells = (
        line.text.split("\t") for path in sorted(SUPPLEMENT.glob("*.lexicon")) for line in read_lines(path)
    )
    return {word: float(score) for word, score in cells}
