"""Texts a second for VADER and for fastText's batch predict."""

import json
import sys
import time
from pathlib import Path

import fasttext
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

texts = json.loads(Path(sys.argv[1]).read_bytes())
model, analyser = fasttext.load_model(sys.argv[2]), SentimentIntensityAnalyzer()
batch = int(sys.argv[3])

lines = [text.lower().replace("\n", " ") for text in texts]
began = time.perf_counter()
for first in range(0, len(lines), batch):
    model.predict(lines[first : first + batch])
fasttext_rate = len(lines) / (time.perf_counter() - began)

some = texts[: len(texts) // 10]
began = time.perf_counter()
for text in some:
    analyser.polarity_scores(text)
print(json.dumps({"fastText": fasttext_rate, "VADER": len(some) / (time.perf_counter() - began)}))
