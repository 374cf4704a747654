"""The plain loop that someone would write to score a file with VADER: a JSON line for each post."""

import csv
import json
import sys

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

analyser = SentimentIntensityAnalyzer()
with open(sys.argv[1], encoding="utf-8", newline="") as file:  # noqa: PTH123
    for post in csv.DictReader(file) if sys.argv[1].endswith(".csv") else map(json.loads, file):
        scores = analyser.polarity_scores(post["text"])
        compound = scores["compound"]
        label = "positive" if compound >= 0.05 else "negative" if compound <= -0.05 else "neutral"
        line = {"id": post["id"], "text": post["text"], "label": label, "probabilities": scores}
        sys.stdout.write(json.dumps(line) + "\n")
