"""The labels, in the order that every array and stored count uses."""

NEGATIVE, NEUTRAL, POSITIVE, UNRATED = range(4)
SENTIMENTS = ("negative", "neutral", "positive")
LABELS = (*SENTIMENTS, "unrated")


def net_sentiment(negative: int, neutral: int, positive: int) -> float | None:
    """From -1 to 1; None when no post was rated."""
    rated = negative + neutral + positive
    return (positive - negative) / rated if rated else None
