"""The induced lexicon: a sentiment value for any word that an encoder can embed, seen in training or not.

A MaxEnt model reads each post as the sum of its words' vectors. Its weights, applied to one word's vector,
say how far that word moves a post from neutral towards negative and towards positive.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from models.arrays import Bytes, Doubles, Singles
from models.labels import NEGATIVE, NEUTRAL, POSITIVE
from models.text.grammar import load_grammar
from models.text.normaliser import normalise
from models.text.scanner import tokenise
from models.text.terms import NEGATED
from models.text.vocabulary import Vocabulary

WHITENING = 0.6  # 0 leaves the vectors' spread as it is; 1 makes it the same in every direction
VARIANCE = 0.04  # of the Gaussian prior
ITERATIONS = 40


def whitened(vectors: Singles) -> Singles:
    """Centred, about 1 long, and with the encoder's few dominant directions damped."""
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors.mean(axis=0)
    spread, directions = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    vectors = vectors @ (directions * (spread + 0.1 * spread.mean()) ** (-WHITENING / 2))
    return np.asarray(vectors / np.sqrt(np.square(vectors).sum(axis=1).mean()), np.float32)


def word_bags(texts: Sequence[str], words: Sequence[str]) -> tuple[Any, Any]:
    """Sparse [posts, words] presence: outside a negation, and inside one."""
    vocabulary = Vocabulary.of(words, load_grammar("en"))
    terms = normalise(tokenise(list(texts)), vocabulary)
    marked = 2 * terms.ids + (terms.marks & NEGATED)
    counts = sparse.csr_array(
        (np.ones(len(marked)), marked, terms.first_term), (len(texts), 2 * len(vocabulary))
    )
    present, ids = (counts > 0).astype(np.float32), vocabulary.ids(words)
    return present[:, 2 * ids], present[:, 2 * ids + 1]


def induce(vectors: Singles, bags: tuple[Any, Any], labels: Bytes, weights: Doubles) -> Singles:
    """[words, 2]: each word's log odds for negative and for positive, against neutral.

    Vectors have negative parts, which iterative scaling can't take, so this fit uses L-BFGS.
    """
    targets, scale = np.eye(3)[labels], np.sqrt(VARIANCE)

    def by_word(parameters: Doubles) -> Singles:
        """[words, 6]: scores for each class outside a negation, then inside one."""
        return np.asarray(vectors @ (scale * parameters[3:]).reshape(-1, 6).astype(np.float32))

    def loss(parameters: Doubles) -> tuple[float, Doubles]:
        values = by_word(parameters)
        scores = bags[0] @ values[:, :3] + bags[1] @ values[:, 3:] + scale * parameters[:3]
        log_shares = log_softmax(scores, axis=1)
        errors = (scale * weights[:, None] * (np.exp(log_shares) - targets)).astype(np.float32)
        by_dimension = vectors.T @ np.hstack([bag.T @ errors for bag in bags])
        gradient = np.concatenate([errors.sum(axis=0), by_dimension.ravel()]) + parameters
        return parameters @ parameters / 2 - weights @ (targets * log_shares).sum(axis=1), gradient

    start = np.zeros(3 + 6 * vectors.shape[1])
    values = by_word(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS}).x)
    return np.asarray(values[:, [NEGATIVE, POSITIVE]] - values[:, [NEUTRAL]])
