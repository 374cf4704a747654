"""Which tokens look like plain words, rather than names, handles, addresses or deliberate spellings."""

from models.kernels import inlined
from models.spelling.channel import LONGEST_WORD, A
from models.text.characters import CAPITAL
from models.text.tokens import GLUED, NEW_LINE, PUNCTUATION, WORD, Tokens

SHORTEST_WORD = 3
Z, DOT = b"z."
SENTENCE_ENDS = tuple(b".!?")


@inlined
def is_plain_word(tokens: Tokens, token: int, first: int, last: int) -> bool:
    """The token's post has the tokens `first` up to `last`."""
    start, end = tokens.starts[token], tokens.ends[token]
    plain = tokens.kinds[token] == WORD and SHORTEST_WORD <= end - start <= LONGEST_WORD
    for position in range(start, end if plain else start):
        letter = tokens.text[position]
        stretched = position > start + 1 and letter == tokens.text[position - 1] == tokens.text[position - 2]
        if stretched or not A <= letter <= Z or (position > start and tokens.traits[position] & CAPITAL):
            plain = False
    # Part of `a.b`, `a_b`, `a-b` or `a'b`.
    if token - 2 >= first and tokens.gaps[token] == GLUED == tokens.gaps[token - 1]:
        plain &= tokens.kinds[token - 1] != PUNCTUATION
    if token + 2 < last and tokens.gaps[token + 1] == GLUED == tokens.gaps[token + 2]:
        plain &= tokens.kinds[token + 2] >= PUNCTUATION or tokens.kinds[token + 1] != PUNCTUATION
    if tokens.traits[start] & CAPITAL and tokens.gaps[token] != NEW_LINE:
        plain &= tokens.text[tokens.starts[token - 1]] in SENTENCE_ENDS
    return bool(plain)


@inlined
def is_doubtful(tokens: Tokens, token: int, last: int) -> bool:
    """A sentence's first capital may be a name's, and a word before `...` may have been cut short."""
    end = tokens.ends[token]
    cut = token + 1 < last and tokens.text[end] == DOT and tokens.ends[token + 1] > end + 1
    return bool(cut or tokens.traits[tokens.starts[token]] & CAPITAL)
