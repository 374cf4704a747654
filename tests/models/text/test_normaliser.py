import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.text.grammar import load_grammar
from models.text.hash_table import ABSENT, build_table, find_all
from models.text.normaliser import normalise, normalised_words
from models.text.scanner import tokenise
from models.text.terms import CONCEDED
from models.text.vocabulary import Vocabulary

WORDS = (
    "so good god worst flight ever the service great cheap like crew bad happy day gop debate 5 🤦 😡 snowy"
)
VOCABULARY = Vocabulary.of(WORDS.split(), load_grammar("en"))


def shown(texts):
    return [
        " ".join("~" * word.negated + word.term.replace(" ", "_") for word in post)
        for post in normalised_words(texts, VOCABULARY)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I don’t like it", "i do not ~like ~it"),
        ("i DONT like it", "i do not ~like ~it"),
        ("I'll go", "i will go"),
        ("sooooo goooood!!!!!", "so good !!"),
        ("#WorstFlightEver", "worst flight ever"),
        ("#worstflightever", "worst flight ever"),
        ("#GOPDebate2016 #good_day #xqzzy", "gop debate <number> good day <unknown>"),
        ("@bad_service https://example.org/bad $BAD 5 1234", "<user> <link> <ticker> 5 <number>"),
        ("good :-) 🤦🏽\u200d♀️", "good :) 🤦"),
        ("not cheap, great", "not ~cheap , great"),
        ("not bad but great", "not ~bad but great"),
        ("Never. Great day", "never . great day"),
        ("not good\nbad", "not ~good bad"),
        ("not good😡", "not ~good 😡"),
        ("not #happy", "not ~happy"),
        ("not good #bad", "not ~good bad"),
        ("#nothappy bad", "not ~happy bad"),
        ("snowy day", "snowy day"),
        ("cant wait, without a doubt great", "can_not_wait , without_a_doubt great"),
        ("Good day. Great service? No.", "good day . ~great ~service ? no ."),
        ("great service #not #flight", "~great ~service not flight"),
        ("great service... NOT!", "~great ~service .. not !"),
        ("bad day. No!", "bad day . no !"),
        ("great service? no crew", "great service ? no ~crew"),
    ],
)
def test_text_is_normalised_as_documented(text, expected):
    assert shown([text]) == [expected]


PIECES = st.sampled_from([*"#' ?.\n_😡", "can", "t", "not", "no", "wait", "Good", "ooo", "but", "cant", "a"])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.lists(PIECES, max_size=15).map("".join), max_size=4))
def test_posts_do_not_affect_each_other(texts):
    assert shown(texts) == [shown([text])[0] for text in texts]


def test_the_table_finds_its_keys_and_no_others():
    keys = np.random.default_rng(0).integers(0, 2**64, 20_000, np.uint64)
    assert find_all(build_table(keys[:10_000]), keys).tolist() == [*range(10_000), *[ABSENT] * 10_000]


def test_a_supposition_concedes_the_rest_of_its_clause():
    terms = normalise(tokenise(["the crew used to like great service. bad day"]), VOCABULARY)
    conceded = [VOCABULARY.words[word] for word in terms.ids[terms.marks & CONCEDED > 0]]
    assert conceded == ["like", "great", "service"]
