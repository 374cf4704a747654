"""The model that training starts from: a blank one or the base, with room for what the new texts bring."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.arrays import Singles
from models.blend import Blend
from models.errors import MoodwireError
from models.features.space import FeatureSpace
from models.language.evidence import common_words, guess_language, learn_language
from models.language.tags import primary_language
from models.model import Model
from models.naive_bayes import NaiveBayes
from models.ngrams.options import NgramOptions
from models.spelling.speller import english_speller
from models.text.grammar import load_grammar
from models.text.vocabulary import Vocabulary
from models.training.lexicon_table import NO_LEXICON, extend_table, respell
from models.training.misspellings import rare_misspellings
from models.training.options import Options
from models.training.survey import Spellings, count_spellings, frequent_bigrams

# Its own bigrams let a correction take effect without touching other posts, but add 300 bytes a post.
MOST_POSTS_WITH_EVERY_BIGRAM = 20_000


def blank_model(texts: Sequence[str], classes: tuple[str, ...], options: Options) -> Model:
    """Knows the texts' words and bigrams and the lexicons, and has every count and weight at zero."""
    spellings = count_spellings(texts)
    tag = guess_language(spellings.words) if options.language is None else primary_language(options.language)
    _check_spelling(tag, options)
    # A few short lines may not show their language. English negators do no harm in another.
    empty = FeatureSpace(Vocabulary.of((), load_grammar(tag or "en")), NO_LEXICON, np.zeros(0, np.uint64))
    listed = [word for words in common_words().values() for word in words]
    space = _grown(empty, [], texts, spellings, listed, options)
    zeros = np.zeros((len(space), 3), np.float32)
    naive_bayes = NaiveBayes(zeros, options.ngrams, options.balanced)
    language = learn_language(tag, space.vocabulary, spellings.words)
    return Model(classes, space, language, naive_bayes, zeros, Blend())


def widened_model(base: Model, texts: Sequence[str], options: Options) -> Model:
    """`base` with new words, bigrams and lexicons at zero. Its own words keep their ids."""
    if options.language is not None and primary_language(options.language) != base.language.tag:
        raise MoodwireError(f"the base model is not for {options.language!r}; train without a base instead")
    _check_spelling(base.language.tag, options)
    if options.ngrams not in (NgramOptions(), base.naive_bayes.options):
        raise MoodwireError("an adapted model keeps its base's n-gram order, smoothing and pruning")
    if len(texts) <= MOST_POSTS_WITH_EVERY_BIGRAM:
        options = replace(options, min_bigram_count=options.min_bigram_count or 1)
    space = _grown(base.space, base.space.vocabulary.words, texts, count_spellings(texts), [], options)
    # New words say nothing about the language: a few thousand labels are too few to tell.
    by_word = np.pad(base.language.by_word, (0, len(space.vocabulary) - len(base.space.vocabulary)))
    return replace(
        base,
        space=space,
        language=replace(base.language, by_word=by_word),
        naive_bayes=replace(base.naive_bayes, counts=_moved(base.naive_bayes.counts, base.space, space)),
        maxent=_moved(base.maxent, base.space, space),
    )


def _check_spelling(tag: str, options: Options) -> None:
    if options.spelling and tag not in ("en", ""):
        raise MoodwireError(f"spelling correction is for English only, and the texts' language is {tag!r}")


def _grown(
    space: FeatureSpace,
    first_words: list[str],
    texts: Sequence[str],
    spellings: Spellings,
    last_words: list[str],
    options: Options,
) -> FeatureSpace:
    grammar = space.vocabulary.grammar
    respelt = [respell(lexicon, grammar) for lexicon in options.lexicons]
    lexicons = [lexicon for lexicon, _ in respelt]
    rewrites = dict.fromkeys([*grammar.rewrites, *(rule for _, rules in respelt for rule in rules)])
    counts = spellings.words + spellings.signs
    known = {word for lexicon in lexicons for word in lexicon.words}
    speller = space.vocabulary.speller or (english_speller() if options.spelling else None)
    slips = rare_misspellings(counts, speller, known.union(first_words)) if speller else set()
    words = [
        *first_words,
        *(
            word
            for word, count in counts.most_common()
            if (count >= options.min_count and word not in slips) or word in known
        ),
        *(word for lexicon in lexicons for word in lexicon.words),
        *(f"{prefix}*" for lexicon in lexicons for prefix in lexicon.prefixes),
        *last_words,
    ]
    vocabulary = Vocabulary.of(words, replace(grammar, rewrites=tuple(rewrites)), speller)
    bigrams = frequent_bigrams(texts, vocabulary, options.min_bigram_count or 2)
    return FeatureSpace(
        vocabulary,
        extend_table(space.lexicon, lexicons, vocabulary),
        np.concatenate([space.bigrams, bigrams[~np.isin(bigrams, space.bigrams)]]),
    )


def _moved(rows: Singles, old: FeatureSpace, new: FeatureSpace) -> Singles:
    """Each kind of feature has grown at its end."""
    moved = np.zeros((len(new), 3), np.float32)
    blocks = np.split(rows, [old.first_word, old.first_bigram])
    for first, block in zip((0, new.first_word, new.first_bigram), blocks, strict=True):
        moved[first : first + len(block)] = block
    return moved
