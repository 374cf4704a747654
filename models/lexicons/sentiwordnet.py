"""SentiWordNet 3.0: `POS  ID  PosScore  NegScore  word#sense…  gloss`, with tabs between."""

import re
from collections import defaultdict

from models.lexicons.lexicon import Lexicon
from models.lines import Line

SCORE = r"(\d*\.?\d+)"
SYNSET = re.compile(rf"[anrsv]\t\d+\t{SCORE}\t{SCORE}\t([^\t]+)(?:\t.*)?")
# Some packages carry a copy with only the scores and the terms: `0 0.75 unable 1`.
BARE_SYNSET = re.compile(rf"{SCORE} {SCORE}((?: \S+ \d+)+)")
TERM = re.compile(r"(\S+)[# ]([1-9]\d*)")


def match_synset(line: Line) -> re.Match[str] | None:
    return SYNSET.fullmatch(line.text) or BARE_SYNSET.fullmatch(line.text)


def parse_sentiwordnet(name: str, lines: list[Line]) -> Lexicon:
    """Posts are not sense-tagged, so a word gets the mean of its senses, the nth commonest weighing 1/n."""
    senses = defaultdict(list)
    for line in lines:
        if line.text.startswith("#"):
            continue
        synset = match_synset(line)
        if not synset:
            raise line.fault("expected POS, ID, PosScore, NegScore and SynsetTerms, with tabs between")
        for term, rank in TERM.findall(synset[3]):
            scores = {"positive": float(synset[1]), "negative": float(synset[2])}
            senses[term.replace("_", " ").casefold()].append((1 / int(rank), scores))
    words = {word: _mean(weighted) for word, weighted in senses.items()}
    return Lexicon(name, {word: values for word, values in words.items() if values})


def _mean(senses: list[tuple[float, dict[str, float]]]) -> dict[str, float]:
    total = sum(weight for weight, _ in senses)
    sums = {key: sum(weight * scores[key] for weight, scores in senses) for key in ("positive", "negative")}
    return {key: value / total for key, value in sums.items() if value}
