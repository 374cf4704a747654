"""The normaliser's second stage: contractions are spelt out, and each idiom becomes one term."""

from models.arrays import Bytes
from models.kernels import kernel
from models.text.grammar import ENDS_PATTERN
from models.text.hash_table import ABSENT
from models.text.terms import NEW_CLAUSE, REWRITTEN, Terms, empty_terms
from models.text.vocabulary import RewriteTable, Vocabulary


def rewrite(terms: Terms, vocabulary: Vocabulary) -> Terms:
    longest_replacement = vocabulary.rewrites.replacements.shape[1] - 1
    rewritten = empty_terms(len(terms.first_term) - 1, len(terms.ids) * longest_replacement)
    _rewrite(terms, vocabulary.roles, vocabulary.rewrites, rewritten)
    return rewritten.filled()


@kernel
def _rewrite(terms: Terms, roles: Bytes, table: RewriteTable, rewritten: Terms) -> None:
    """Patterns are matched against the output so far, so `can not wait` also finds `cant wait`."""
    first_rule, patterns, replacements = table
    first_term, ids, marks, sources = rewritten
    count = 0
    for post in range(len(first_term) - 1):
        first = count
        for term in range(terms.first_term[post], terms.first_term[post + 1]):
            word = terms.ids[term]
            ids[count], marks[count], sources[count] = word, terms.marks[term], terms.sources[term]
            count += 1
            if not roles[word] & ENDS_PATTERN:
                continue
            for rule in range(first_rule[word], first_rule[word + 1]):
                length = 1
                while count - length > first and patterns[rule, length] == ids[count - length - 1]:
                    length += 1
                if patterns[rule, length] == ABSENT:
                    count -= length
                    mark, source, offset = marks[count] | REWRITTEN, sources[count], 0
                    while replacements[rule, offset] != ABSENT:
                        ids[count], marks[count], sources[count] = replacements[rule, offset], mark, source
                        count, offset, mark = count + 1, offset + 1, mark & ~NEW_CLAUSE
                    break
        first_term[post + 1] = count
