"""The normaliser's last stage: marks the terms that a negator, a "but" or a last word takes back."""

from models.arrays import Bytes, Indices
from models.kernels import inlined, kernel
from models.text.grammar import CONTRAST, DENIAL, ENDS_CLAUSE, ENDS_SENTENCE, NEGATOR, QUESTION, RETRACTION
from models.text.terms import CONCEDED, IN_HASHTAG, NEGATED, NEW_CLAUSE, Terms
from models.text.tokens import WORD

NO_TERM = -2  # not next to term 0


@kernel
def mark_scopes(terms: Terms, roles: Bytes, kinds: Bytes) -> None:
    """A negation runs to the end of its clause. `kinds` are those of the tokens."""
    first_term, ids, marks, sources = terms
    for post in range(len(first_term) - 1):
        first, last = first_term[post], first_term[post + 1]
        present = 0
        for term in range(first, last):
            present |= roles[ids[term]]
        if not present & (NEGATOR | CONTRAST | RETRACTION | DENIAL):  # as in most posts
            continue
        scope, negator, unconceded, last_word = 0, NO_TERM, first, NO_TERM
        for term in range(first, last):
            role, mark = roles[ids[term]], marks[term]
            if mark & NEW_CLAUSE and not (negator == term - 1 and mark & ~marks[negator] & IN_HASHTAG):
                scope = 0  # but `not #happy` is one clause
            if role & NEGATOR:
                scope, negator = scope | NEGATED, term
            elif role & ENDS_CLAUSE:
                scope = 0
                if role & CONTRAST:
                    for earlier in range(unconceded, term):
                        marks[earlier] |= CONCEDED
                if role & (CONTRAST | ENDS_SENTENCE):
                    unconceded = term + 1
            else:
                marks[term] = mark | scope
                if role & CONTRAST:
                    scope |= CONCEDED
            if role & (RETRACTION | DENIAL):
                last_word = term
        if last_word > first and _stands_last(last_word, last, sources, kinds):
            _overturn(first, last_word, ids, marks, roles)


@inlined
def _stands_last(term: int, last: int, sources: Indices, kinds: Bytes) -> bool:
    """No word follows, but for those of other hashtags."""
    later = term + 1
    while later < last and kinds[sources[later]] != WORD and sources[later] != sources[term]:
        later += 1
    return later == last


@inlined
def _overturn(first: int, last_word: int, ids: Indices, marks: Bytes, roles: Bytes) -> None:
    """`Great service? No.` and `Great service #not` negate the sentence before."""
    term, between = last_word - 1, 0
    while term >= first and roles[ids[term]] & ENDS_CLAUSE and not roles[ids[term]] & CONTRAST:
        between |= roles[ids[term]]
        term -= 1
    stands_apart = between & ENDS_SENTENCE or marks[last_word] & NEW_CLAUSE
    if between & QUESTION or (stands_apart and roles[ids[last_word]] & RETRACTION):
        while term >= first and not roles[ids[term]] & ENDS_SENTENCE:
            if not roles[ids[term]] & (ENDS_CLAUSE | NEGATOR):
                marks[term] |= NEGATED
            term -= 1
