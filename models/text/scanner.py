"""Splits a batch of texts into tokens, in linear time and without reference to any model."""

import numpy as np

from models.arrays import Bytes
from models.kernels import inlined, kernel
from models.text.characters import (
    DIGIT,
    END,
    FLAG_HALF,
    FLAG_TAG,
    FOLLOWER,
    JOINER,
    LETTER,
    MARK,
    NEWLINE,
    PICTURE,
    SIGN,
    SORT,
    SPACE,
    UNSPACED,
)
from models.text.emoticons import FACE_STARTS, emoticon_end
from models.text.folding import fold
from models.text.tokens import (
    CASHTAG,
    EMOJI,
    EMOTICON,
    GLUED,
    HANDLE,
    HASH_START,
    HASHTAG,
    LINK,
    NEW_LINE,
    PUNCTUATION,
    SPACED,
    WORD,
    Tokens,
    hash_span,
    hash_step,
)

SIGILS = tuple(b"#@$")
MAY_START_FACE = tuple(FACE_STARTS)
ENDS_LINK = tuple(b'"<>')
TRAILS_LINK = tuple(b".,;:!?)'")
HTTP = tuple(b"http")
USUAL_TOKEN_BYTES, SPARE_TOKENS = 3, 100


def tokenise(texts: list[str]) -> Tokens:
    text, traits = fold(texts)
    # A token may be one byte, but room for that many is seldom needed, and would soon all be resident.
    for room in (len(text) // USUAL_TOKEN_BYTES + SPARE_TOKENS, len(text)):
        tokens = Tokens(
            text=text,
            first_token=np.zeros(len(texts) + 1, np.int32),
            starts=np.empty(room, np.int32),
            ends=np.empty(room, np.int32),
            hashes=np.empty(room, np.uint64),
            kinds=np.empty(room, np.uint8),
            gaps=np.empty(room, np.uint8),
            traits=traits,
        )
        if (count := _scan(tokens)) < room:
            break
    _, first_token, starts, ends, hashes, kinds, gaps, _ = tokens
    return Tokens(
        text, first_token, starts[:count], ends[:count], hashes[:count], kinds[:count], gaps[:count], traits
    )


@kernel
def _scan(tokens: Tokens) -> int:
    """Returns the number of tokens, and stops early if they fill the arrays."""
    text, first_token, starts, ends, hashes, kinds, gaps, traits = tokens
    post, count, gap = 0, 0, NEW_LINE
    position = len(text[:1])  # not a literal 1, for which numba would compile each callee once more
    while position < len(text) and count < len(starts):
        sort = traits[position] & SORT
        if sort >= JOINER:
            gap = max(gap, NEW_LINE if sort >= NEWLINE else SPACED)
            if sort == END:
                post += 1
                first_token[post] = count
            position += 1
            continue
        kind, start, end, key = WORD, position, position, HASH_START
        while traits[end] & SORT <= MARK:
            key, end = hash_step(key, text[end]), end + 1
        if end == start or text[end] == ord(":"):
            after_word = gap == GLUED and kinds[count - 1] == WORD and traits[start - 1] & SORT <= MARK
            kind, start, end = _other_token(text, traits, start, end, after_word)
            key = hash_span(text, start, end)
        starts[count], ends[count], hashes[count], kinds[count], gaps[count] = start, end, key, kind, gap
        is_spaced = traits[end] == SPACE  # stepped over here, where it takes no branch
        position, count, gap = end + is_spaced, count + 1, SPACED if is_spaced else GLUED
    return count


@inlined
def _other_token(
    text: Bytes, traits: Bytes, start: int, word_end: int, after_word: bool
) -> tuple[int, int, int]:
    """The kind and span of a token that may be no plain word."""
    sort = traits[start] & SORT
    if sort == SIGN:
        return _from_sign(text, traits, start, after_word)
    if sort <= MARK:
        kind, end = _word_or_link(text, traits, start, word_end)
    elif sort == UNSPACED:
        kind, end = WORD, _character_end(traits, start)
        while traits[end] & SORT == MARK:
            end += 1
    else:
        kind, end = EMOJI, _emoji_end(traits, start)
    return kind, start, end


@inlined
def _character_end(traits: Bytes, start: int) -> int:
    end = start + 1
    while traits[end] & FOLLOWER:
        end += 1
    return end


@kernel
def _word_or_link(text: Bytes, traits: Bytes, start: int, colon: int) -> tuple[int, int]:
    """The kind and end of a token that begins with a word and a colon."""
    scheme = colon - len(HTTP) - (text[colon - 1] == ord("s"))
    if scheme < start or text[colon + 1] != ord("/") or text[colon + 2] != ord("/"):
        return WORD, colon
    for offset, letter in enumerate(HTTP):
        if text[scheme + offset] != letter:
            return WORD, colon
    if scheme > start:  # a link stuck to the word before it
        return WORD, scheme
    end = colon
    while traits[end] & SORT <= MARK or (
        traits[end] == SIGN and text[end] < 0x80 and text[end] not in ENDS_LINK
    ):
        end += 1
    while text[end - 1] in TRAILS_LINK:
        end -= 1
    return LINK, end


@inlined
def _from_sign(text: Bytes, traits: Bytes, start: int, after_word: bool) -> tuple[int, int, int]:
    """The kind and span of an entity, an emoticon, or a run of one punctuation mark."""
    sign = text[start]
    if sign in SIGILS and not after_word:
        kind = HASHTAG if sign == ord("#") else HANDLE if sign == ord("@") else CASHTAG
        end = _entity_end(text, traits, start + 1, kind)
        return (kind, start + 1, end) if end > start + 1 else (PUNCTUATION, start, end)
    if sign in MAY_START_FACE:
        end = emoticon_end(text, traits, start)
        if end > start:
            return EMOTICON, start, end
    end = _character_end(traits, start)
    while text[end] == sign and sign < 0x80:
        end += 1
    return PUNCTUATION, start, end


@inlined
def _entity_end(text: Bytes, traits: Bytes, start: int, kind: int) -> int:
    """`start` when no name follows the sigil, as in `#1` and `$5`."""
    if kind == CASHTAG and traits[start] & SORT != LETTER:
        return start
    last_sort = UNSPACED if kind == HASHTAG else MARK
    end, named = start, False
    while traits[end] & SORT <= last_sort or text[end] == ord("_"):
        named |= kind == HANDLE or traits[end] & SORT not in (DIGIT, SIGN)
        end += 1
    return end if named else start


@kernel
def _emoji_end(traits: Bytes, start: int) -> int:
    end = _character_end(traits, start)
    if traits[start] & SORT == FLAG_HALF:
        return _character_end(traits, end) if traits[end] & SORT == FLAG_HALF else end
    while True:
        if traits[end] & SORT == FLAG_TAG:
            end = _character_end(traits, end)
        elif traits[end] & SORT == JOINER and traits[_character_end(traits, end)] & SORT == PICTURE:
            end = _character_end(traits, _character_end(traits, end))
        else:
            return end
