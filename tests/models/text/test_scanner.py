import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.text.scanner import tokenise
from models.text.tokens import GLUED, NEW_LINE, SPACED, hash_span

MARKS = ("", "#", "@", "$", "emoji=", "face=", "link=", "sign=")


def shown(texts):
    tokens = tokenise(texts)
    return [
        " ".join(MARKS[tokens.kinds[token]] + tokens.spelling(token) for token in range(first, last))
        for first, last in zip(tokens.first_token, tokens.first_token[1:], strict=False)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ""),
        ("Acme’s B&Q", "acme sign=' s b sign=& q"),
        ("@acme_help #WorstFlightEver $AAPL", "@acme_help #worstflightever $aapl"),
        ("me@acme.com", "me sign=@ acme sign=. com"),
        ("$5 #1 #a#b", "sign=$ 5 sign=# 1 #a #b"),
        ("see HTTPS://t.co/x?a=1. ok", "see link=https://t.co/x?a=1 sign=. ok"),
        ("goodhttp://t.co/x😡", "good link=http://t.co/x emoji=😡"),
        ("late😡😡", "late emoji=😡 emoji=😡"),
        ("👍🏽 ❤️ ❤", "emoji=👍 emoji=❤ emoji=❤"),
        ("🤦🏽\u200d♀️🇬🇧🇫🇷", "emoji=🤦\u200d♀ emoji=🇬🇧 emoji=🇫🇷"),
        ("ac\u200bme a\u200db\u00adc", "acme abc"),
        ("𝐀𝐦𝐚𝐳𝐢𝐧𝐠 Ｓｈｏｗ Straße cafe\u0301 İyi", "amazing show strasse café iyi"),
        ("Acme™…", "acme emoji=™ sign=..."),
        ("今日はacme #東京 ｶﾞ", "今 日 は acme #東京 ガ"),
        ("good:) :-D :'(( <3 -_- (:", "good face=:) face=:-d face=:'(( face=<3 face=-_- face=(:"),
        ("status:pending 10:30 <30", "status sign=: pending 10 sign=: 30 sign=< 30"),
        ("wow!!!??", "wow sign=!!! sign=??"),
        ("cut\ud83d a\0b", "cut a b"),
    ],
)
def test_text_is_split_as_documented(text, expected):
    assert shown([text]) == [expected]


def test_gaps_tell_what_came_before():
    assert tokenise(["a, b\n c", "d"]).gaps.tolist() == [NEW_LINE, GLUED, SPACED, NEW_LINE, NEW_LINE]


def test_the_largest_expansion_fits():
    words = unicodedata.normalize("NFKC", "\ufdfa " * 1000).split()
    assert shown(["\ufdfa " * 1000]) == [" ".join(words)]


def test_a_token_in_every_byte_fits():
    assert tokenise(["a," * 1000, "b"]).first_token.tolist() == [0, 2000, 2001]


def test_an_empty_batch_has_no_posts():
    assert tokenise([]).first_token.tolist() == [0]


TRICKY = st.sampled_from([*":;()<3/^_-#@$'. \n\0a\u200d\ud83d👍🇬\u0301", "http://", "\U000e0067"])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.lists(TRICKY | st.characters(), max_size=12).map("".join), max_size=5))
def test_posts_do_not_affect_each_other_and_spans_are_ordered(texts):
    tokens = tokenise(texts)
    assert shown(texts) == [shown([text])[0] for text in texts]
    assert (tokens.starts < tokens.ends).all()
    assert (tokens.ends[:-1] <= tokens.starts[1:]).all()
    assert tokens.hashes.tolist() == [
        hash_span(tokens.text, *span) for span in zip(tokens.starts, tokens.ends, strict=True)
    ]
