"""How many misspellings are put right, and how much else is disturbed."""

import argparse
import json
import re
from pathlib import Path

from models.spelling.respell import respell
from models.spelling.speller import english_speller

SAMPLES = Path(__file__).with_name("samples")
NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}\b")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data: Path = parser.parse_args().data
    rows = (line for path in data.glob("dev/*.jsonl") for line in path.read_bytes().splitlines())
    posts = sorted({json.loads(row)["text"] for row in rows})
    names = sorted({name for post in posts for name in NAME.findall(post)})
    cases: dict[str, list[tuple[str, ...]]] = {
        "Norvig's misspellings put right": _pairs(data / "misspellings.tsv"),
        "Development misspellings put right": _pairs(SAMPLES / "misspellings_dev.tsv"),
        "Names left alone inside a sentence": [(f"ask {name} now",) * 2 for name in names],
        "The same names, starting a sentence": [(name, name) for name in names],
        "The same names, in lower case": [(name.lower(),) * 2 for name in names],
        "Posts left wholly unchanged": [(post, post) for post in posts],
    }
    speller = english_speller()
    print("| | Cases | `spell` | When scoring |\n| --- | --- | --- | --- |")
    for title, pairs in cases.items():
        typed, meant = zip(*pairs, strict=True)
        right = (
            sum(map(str.__eq__, respell(speller, typed, wide), meant, strict=True)) for wide in (True, False)
        )
        print(
            f"| {title} | {len(pairs):,} |", " | ".join(f"{count / len(pairs):.1%}" for count in right), "|"
        )


def _pairs(path: Path) -> list[tuple[str, ...]]:
    return [tuple(line.split("\t")) for line in path.read_text("utf-8").splitlines()]


if __name__ == "__main__":
    main()
