"""Finds faces made of punctuation. Each function gives the end of the face at `start`, or `start`."""

from models.arrays import Bytes
from models.kernels import inlined, kernel
from models.text.characters import JOINER, MARK, SORT

FACE_STARTS = b":;=()<>^-*"
EYES = tuple(b":;=")
NOSES = tuple(b"-'^")
CURVED_MOUTHS = tuple(b")(][")
OTHER_MOUTHS = tuple(b"dpos/\\|*$@")
UPRIGHT_EYES = tuple(b"^-><;*=")
LONGEST_UPRIGHT_MOUTH = 12


@kernel
def emoticon_end(text: Bytes, traits: Bytes, start: int) -> int:
    """No pattern matches the byte that ends a post, so none reads past it."""
    return max(
        _sideways_end(text, traits, start),
        _mirrored_end(text, traits, start),
        _upright_end(text, start),
        _heart_end(text, traits, start),
    )


@inlined
def _sideways_end(text: Bytes, traits: Bytes, start: int) -> int:
    """:) ;-P :'((( but nothing in `status:pending` or `price:(approx)`."""
    if text[start] not in EYES:
        return start
    mouth = start + 2 if text[start + 1] in NOSES else start + 1
    curved = text[mouth] in CURVED_MOUTHS
    if not curved and text[mouth] not in OTHER_MOUTHS:
        return start
    end = mouth + 1
    while text[end] == text[mouth]:
        end += 1
    word_before, word_after = traits[start - 1] & SORT <= MARK, traits[end] & SORT <= MARK
    if curved:
        return start if word_before and word_after and text[mouth] != ord(")") else end
    return start if word_before or word_after else end


@inlined
def _mirrored_end(text: Bytes, traits: Bytes, start: int) -> int:
    """(: and )-: standing alone."""
    if text[start] not in CURVED_MOUTHS or traits[start - 1] & SORT < JOINER:
        return start
    eyes = start + 2 if text[start + 1] in NOSES else start + 1
    return eyes + 1 if text[eyes] in EYES and traits[eyes + 1] & SORT >= JOINER else start


@inlined
def _upright_end(text: Bytes, start: int) -> int:
    """^_^ -__- >.< ^^"""
    if text[start] not in UPRIGHT_EYES:
        return start
    eye = start + 2 if text[start + 1] == ord(".") else start + 1
    while text[eye] == ord("_") and eye - start <= LONGEST_UPRIGHT_MOUTH:
        eye += 1
    if eye == start + 1:
        return eye + 1 if text[start] == text[eye] == ord("^") else start
    return eye + 1 if text[eye] in UPRIGHT_EYES else start


@inlined
def _heart_end(text: Bytes, traits: Bytes, start: int) -> int:
    """<3 and </3, but not <30."""
    if text[start] != ord("<"):
        return start
    end = first = start + 2 if text[start + 1] == ord("/") else start + 1
    while text[end] == ord("3"):
        end += 1
    return end if end > first and traits[end] & SORT > MARK else start
