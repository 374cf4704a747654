"""Language tags as payloads give them."""

import re

# No language, an unknown one, and X's codes for posts of only media, mentions, hashtags or very little text.
UNDETERMINED = {"und", "zxx", "mis", "mul", "art", "unknown", "none", "null"}
UNDETERMINED |= {"qme", "qam", "qht", "qct", "qst"}
OTHER_NAMES = {
    "in": "id", "iw": "he", "ji": "yi", "fil": "tl", "nb": "no",
    "eng": "en", "spa": "es", "por": "pt", "fra": "fr", "deu": "de", "ita": "it",
    "english": "en", "spanish": "es", "portuguese": "pt", "french": "fr", "german": "de", "italian": "it",
}  # fmt: skip
SUBTAG_BREAK = re.compile(r"[-_]")


def primary_language(tag: str) -> str:
    """`en` for `en-GB` or `EN`; empty where the tag names no language."""
    language = SUBTAG_BREAK.split(tag.strip().lower(), maxsplit=1)[0]
    return "" if language in UNDETERMINED else OTHER_NAMES.get(language, language)
