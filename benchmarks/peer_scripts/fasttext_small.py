"""Trains fastText (bigrams, 10 dimensions) on a JSON Lines file, for the speed benchmarks."""

import json
import sys
from pathlib import Path

import fasttext

source, model_path = map(Path, sys.argv[1:])
rows = [json.loads(line) for line in source.read_bytes().splitlines()]
examples = model_path.with_suffix(".txt")
examples.write_text(
    "".join(f"__label__{r['label']} {' '.join(r['text'].lower().split())}\n" for r in rows), "utf-8"
)
fasttext.train_supervised(str(examples), wordNgrams=2, dim=10, thread=1, verbose=0).save_model(
    str(model_path)
)
print(json.dumps(str(model_path)))
