"""Builds english.speller: `python -m models.spelling.build --data FOLDER`. Needs symspellpy and scowl."""

import argparse
import json
import re
import zlib
from collections import Counter
from collections.abc import Collection, Mapping
from importlib.resources import files
from pathlib import Path

import numpy as np

from models.encoding import encode
from models.ngrams.backoff import build_model
from models.ngrams.counts import count
from models.ngrams.keys import Sentences, positions
from models.ngrams.options import NgramOptions
from models.ngrams.smoothing import katz
from models.spelling.channel import LONGEST_WORD, channel_scratch, typing_cost
from models.spelling.speller import ENGLISH, Speller
from models.text.characters import CAPITAL
from models.text.hash_table import ABSENT, build_table, find_all
from models.text.line_hashes import hash_lines
from models.text.scanner import tokenise
from models.text.tokens import HANDLE, HASHTAG, WORD

PLAIN = re.compile(rf"[a-z]{{1,{LONGEST_WORD}}}")
RAREST = 2e-8  # the frequency of a word that no source has counted
PRUNING = NgramOptions(order=2, prune_count=1, prune_entropy=3e-7)
# SCOWL's lists come in sizes from 10, the commonest words, to 95.
TARGET_SIZE, KNOWN_SIZE, ATTESTED_SIZE = 50, 60, 70
# A spelling in posts is meant as written if it is this many times commoner than the channel predicts.
# Short ones nearly always are, unless their letters are just out of order.
SHORT_WORD = 4
DELIBERATE_IF_SHORT, DELIBERATE_IF_LONG = 0.02, 300


def assemble(targets: Mapping[str, float], others: Collection[str], texts: list[str]) -> Speller:
    """`targets` gives the frequency of each word to correct to; `texts` gives the bigrams."""
    ranked = sorted(targets, key=lambda word: (-targets[word], word))
    words = [*ranked, *sorted(set(others) - set(targets))]
    spellings = "".join(f"{word}\n" for word in words)
    tokens = tokenise(texts)
    numbers = find_all(build_table(hash_lines(spellings)), tokens.hashes)
    unknown, boundary = len(words), len(words) + 1
    numbers[numbers == ABSENT] = unknown
    found = positions(Sentences(numbers, tokens.first_token), 2, boundary)
    levels = count(
        found, np.zeros(len(texts), np.int32), np.ones(len(texts)), 1, 2, boundary + 1, binary=False
    )

    # The posts are too few to tell how common a rare word is, so the given frequencies replace theirs.
    unigrams = np.maximum(levels[0].counts / levels[0].counts.sum(), RAREST)
    frequencies = np.array([targets[word] for word in ranked])
    unigrams[: len(ranked), 0] = frequencies / frequencies.sum() * unigrams[: len(ranked)].sum()
    language = build_model(levels, [unigrams / unigrams.sum(), katz(levels)[1]], PRUNING)
    return Speller(np.frombuffer(spellings.encode(), np.uint8).copy(), len(ranked), language)


def counts_in_print() -> Counter[str]:
    """SymSpell's list of English words."""
    listed = files("symspellpy").joinpath("frequency_dictionary_en_82_765.txt").read_text("utf-8-sig")
    return Counter({word: int(times) for word, times in map(str.split, listed.splitlines())})


def build_english(texts: list[str], scowl: Path) -> Speller:
    in_print = counts_in_print()
    in_posts, names = _count_words(texts)
    printed, posted = in_print.total(), in_posts.total()
    common = _scowl(scowl, "words", TARGET_SIZE)
    common |= {word for word in _scowl(scowl, "upper", TARGET_SIZE) if in_print[word] > printed * 1e-5}
    targets = {word: (in_print[word] / printed + in_posts[word] / posted) / 2 + RAREST for word in common}
    known = _scowl(scowl, "words", KNOWN_SIZE) | _scowl(scowl, "abbreviations", KNOWN_SIZE) | names
    known |= _scowl(scowl, "upper", KNOWN_SIZE) | _scowl(scowl, "proper-names", KNOWN_SIZE)
    known |= _scowl(scowl, "contractions", KNOWN_SIZE)
    known |= {
        word
        for word in _scowl(scowl, "words", ATTESTED_SIZE)
        if in_posts[word] or in_print[word] > printed * RAREST * 3
    }
    known |= set(re.sub("#.*", "", Path(__file__).with_name("informal.txt").read_text("utf-8")).split())
    known |= {word[:-1] for word in targets if word.endswith("ing") and in_posts[word] > 2}  # goin
    rest = {word: (times - 1) / posted for word, times in in_posts.items() if times > 1 and word not in known}
    return assemble(targets, known | _deliberate(rest, assemble(targets, known, texts), targets), texts)


def _deliberate(shares: dict[str, float], speller: Speller, targets: dict[str, float]) -> set[str]:
    """Those spellings that are too common to be slips: `luv`, but not `recieve`."""
    spellings = list(shares)
    tokens = tokenise(spellings)
    kept, scratch = set(), channel_scratch()
    for typed, number in zip(
        spellings, speller.correct(tokens, tokens.first_token[:-1], wide=True), strict=True
    ):
        if number == ABSENT:
            kept.add(typed)
        else:
            meant = speller.word(number)
            letters = (np.frombuffer(bytearray(word.encode()), np.uint8) for word in (typed, meant))
            expected = targets[meant] * np.exp(-typing_cost(next(letters), next(letters), np.inf, scratch))
            short = len(typed) <= SHORT_WORD and sorted(typed) != sorted(meant)
            if shares[typed] > expected * (DELIBERATE_IF_SHORT if short else DELIBERATE_IF_LONG):
                kept.add(typed)
    return kept


def _count_words(texts: list[str]) -> tuple[Counter[str], set[str]]:
    """Also the names: words that are mostly capitalised, handles or hashtags."""
    tokens = tokenise(texts)
    named = (tokens.traits[tokens.starts] & CAPITAL > 0) | (tokens.kinds != WORD)
    everywhere, as_name = Counter[str](), Counter[str]()
    for token in np.flatnonzero(np.isin(tokens.kinds, (WORD, HANDLE, HASHTAG))).tolist():
        word = tokens.spelling(token)
        if PLAIN.fullmatch(word):
            everywhere[word] += 1
            as_name[word] += bool(named[token])
    return everywhere, {word for word, times in as_name.items() if times >= max(3, 0.7 * everywhere[word])}


def _scowl(folder: Path, kind: str, size: int) -> set[str]:
    dialects = ("english", "american", "british", "british_z", "variant_1", "variant_2")
    paths = (path for dialect in dialects for path in folder.glob(f"{dialect}-{kind}.*"))
    text = " ".join(path.read_text("utf-8") for path in paths if int(path.suffix[1:]) <= size)
    words = text.lower().replace("'", "" if kind == "contractions" else "'").split()
    return set(filter(PLAIN.fullmatch, words))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--scowl", type=Path, default=Path("/usr/share/dict/scowl"))
    arguments = parser.parse_args()
    texts = (arguments.data / "unlabelled_tweets.txt").read_text("utf-8").split("\n")
    for path in sorted(arguments.data.glob("train/*.jsonl")):
        texts += [json.loads(line)["text"] for line in path.read_bytes().splitlines()]
    ENGLISH.write_bytes(zlib.compress(encode(build_english(sorted(set(texts)), arguments.scowl)), level=9))


if __name__ == "__main__":
    main()
