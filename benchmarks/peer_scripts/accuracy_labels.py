"""Labels texts with VADER, TextBlob, scikit-learn and fastText, for the accuracy benchmark.

Takes a JSON file of `texts`, and `train_texts` and `train_labels` (0 negative, 1 neutral, 2 positive).
"""

import json
import random
import re
import sys
from collections import Counter
from pathlib import Path

import fasttext
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from textblob import TextBlob
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

NEUTRAL_BAND = 0.05  # VADER's documented threshold


def by_threshold(score):
    return 1 + (score >= NEUTRAL_BAND) - (score <= -NEUTRAL_BAND)


def spaced(text):
    return " ".join(re.findall(r"[\w']+|[^\w\s]", re.sub(r"https?://\S+|@\w+", " ", text.lower())))


def scikit_learn(job):
    pipeline = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True, token_pattern=r"\S+"),
        LogisticRegression(class_weight="balanced", max_iter=300),
    )
    pipeline.fit(map(spaced, job["train_texts"]), job["train_labels"])
    return pipeline.predict(map(spaced, job["texts"])).tolist()


def fast_text(job, examples):
    """It has no class weights, so its probabilities are divided by the classes' shares."""
    rows = [
        f"__label__{y} {spaced(x)}\n" for x, y in zip(job["train_texts"], job["train_labels"], strict=True)
    ]
    random.Random(0).shuffle(rows)
    examples.write_text("".join(rows), "utf-8")
    model = fasttext.train_supervised(
        str(examples), wordNgrams=2, dim=20, epoch=5, lr=0.1, minCount=2, thread=1, verbose=0
    )
    counts = Counter(job["train_labels"])
    return [
        max((p / counts[int(name[-1])], int(name[-1])) for name, p in zip(names, shares, strict=True))[1]
        for names, shares in zip(*model.predict([spaced(text) for text in job["texts"]], k=3), strict=True)
    ]


path = Path(sys.argv[1])
job = json.loads(path.read_bytes())
vader = SentimentIntensityAnalyzer()
labels = {
    "TextBlob": [by_threshold(TextBlob(text).polarity) for text in job["texts"]],
    "VADER": [by_threshold(vader.polarity_scores(text)["compound"]) for text in job["texts"]],
    "scikit-learn": scikit_learn(job),
    "fastText": fast_text(job, path.with_suffix(".txt")),
}
print(json.dumps(labels))
