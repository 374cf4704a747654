import json
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consumers.formats.decoder import Decoder
from consumers.formats.fields import Fields
from consumers.topics.index import TopicIndex
from consumers.topics.parser import RuleError, parse_rule
from consumers.topics.topic import ALL, Topic
from models.text.scanner import tokenise


def matched(rules, posts):
    """For each post, the numbers of the rules that match it."""
    records = [json.dumps({"text": post} if isinstance(post, str) else post).encode() for post in posts]
    decoded = Decoder(Fields()).decode(records).posts
    index = TopicIndex([*(Topic(str(number), rule, "user") for number, rule in enumerate(rules)), ALL])
    found = [[] for _ in posts]
    for post, topic in zip(*index.match(tokenise(decoded.texts), decoded), strict=True):
        found[post].append(int(topic))
    assert all(topics.count(len(rules)) == 1 for topics in found)
    return [sorted(topics)[:-1] for topics in found]


@pytest.mark.parametrize(
    ("rule", "hits", "misses"),
    [
        (
            "acme",
            ["ACME!", "Acme's", "#acme", "@acme", "$acme", "acme-air", "𝐚𝐜𝐦𝐞"],
            ["acmecorp", "acmee", "acne"],
        ),
        ("#acme", ["#Acme"], ["acme", "@acme", "#acmeair"]),
        ("@acme_help", ["hi @Acme_Help."], ["@acme", "acme_help", "#acme_help"]),
        ("$acme", ["$ACME up"], ["acme", "#acme"]),
        ("acme late", ["late again, acme"], ["acme", "late"]),
        ("a b OR c", ["a b", "c"], ["a", "b"]),
        ("a (b OR c)", ["a c"], ["c", "a"]),
        ("acme -late", ["acme"], ["acme late"]),
        ("acme -(late OR lost)", ["acme"], ["acme lost"]),
        ("-spam", ["ham"], ["spam"]),
        ('"acme air"', ["Acme Air", "acme, air", "acme acme air"], ["air acme", "acme new air"]),
        ("“acme air”", ["acme air"], ["air acme"]),
        ('"acme air"~2', ["acme air", "acme a b air"], ["acme a b c air", "air acme"]),
        ('"a b c"~1', ["a x b c", "a a b x c"], ["a x b x c"]),
        ('"go go"', ["go go"], ["go", "#go"]),
        ('"B&Q"', ["at B&Q today"], ["b", "bq"]),
        ("coca-cola", ["Coca-Cola", "coca cola"], ["coca"]),
        ("don't", ["I don’t"], ["don"]),
        ("delay*", ["delay", "Delayed", "#delays"], ["dela", "undelayed"]),
        ("#acme*", ["#AcmeAir"], ["acmeair"]),
        ('"acme air*"', ["acme airlines"], ["acme hair"]),
        ("😡", ["late😡😡"], ["late"]),
        ("👍", ["👍🏽"], ["👎"]),
        ("café", ["CAFÉ", "cafe\u0301"], ["cafe"]),
        ("東京", ["明日は東京へ"], ["京都"]),
        ("good", ["not good"], ["goood"]),
        ("lang:de", [{"text": "x", "lang": "de-AT"}], [{"text": "x", "lang": "en"}, "x"]),
        ("from:@Ann", [{"text": "x", "author": "ANN"}], [{"text": "@ann", "author": "bob"}]),
        ("acme -is:retweet", ["acme"], ["RT @a: acme"]),
        ("has:links", ["see https://example.org/a"], ["see"]),
        ("example", ["example.org"], ["https://example.org/a"]),
    ],
)
def test_rule_matches_what_the_syntax_says(rule, hits, misses):
    assert matched([rule], hits + misses) == [[0]] * len(hits) + [[]] * len(misses)


@pytest.mark.parametrize(
    ("rule", "position", "shown"),
    [
        ("acme AND late", 5, "acme delay"),
        ("acme NOT late", 5, "acme -delay"),
        ("OR acme", 0, "each side"),
        ("acme OR", 7, "missing"),
        ("", 0, "missing"),
        ("(acme", 0, "never closed"),
        ("acme)", 4, "closes nothing"),
        ("a ()", 3, "missing"),
        ('a "acme air', 2, "never closed"),
        ('"a b"~x', 5, "~2"),
        ("acme - late", 5, "right before"),
        ("ac*me", 2, "delay*"),
        ("*", 0, "delay*"),
        ("acme url:x", 5, "lang:en"),
        ("is:verified", 0, "is:retweet"),
        ("acme|globex", 4, "OR"),
        ("acme, globex", 4, "OR"),
        ("acme ???", 5, "punctuation"),
        ("(" * 40 + "a" + ")" * 40, 33, "nested"),
        ("a " * 3000, 4096, "limit"),
    ],
)
def test_bad_rule_points_at_the_place_and_shows_the_right_form(rule, position, shown):
    with pytest.raises(RuleError, match=re.escape(shown)) as raised:
        parse_rule(rule)
    assert raised.value.position == position


@settings(max_examples=500, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*'()"-*~:#@$ \\\n😡é\0\ud83d', " OR ", "AND", "a", "b", "2", "lang:en", "is:"]))
)
def test_any_text_is_a_rule_or_a_rule_error(pieces):
    rule = "".join(pieces)
    try:
        parse_rule(rule)
    except RuleError as error:
        assert 0 <= error.position <= len(rule)
    else:
        assert matched([rule], ["a b"]) in ([[0]], [[]])


WORDS = ["ab", "abc", "abd", "b", "cc", "dd"]


def random_rule(chance, depth):
    """A rule's text, and a plain Python test of a post's words that means the same."""
    kind = chance.choice(["word", "prefix", "phrase", *["not", "and", "or"] * depth])
    word, other, slack = chance.choice(WORDS), chance.choice(WORDS), chance.randrange(3)
    if kind == "word":
        return word, lambda words: word in words
    if kind == "prefix":
        return f"{word}*", lambda words: any(w.startswith(word) for w in words)
    if kind == "phrase":
        return f'"{word} {other}"~{slack}', lambda words: any(
            w == word and other in words[at + 1 : at + 2 + slack] for at, w in enumerate(words)
        )
    (left, holds), (right, also) = random_rule(chance, depth - 1), random_rule(chance, depth - 1)
    return {
        "not": (f"-({left})", lambda words: not holds(words)),
        "and": (f"({left} {right})", lambda words: holds(words) and also(words)),
        "or": (f"({left} OR {right})", lambda words: holds(words) or also(words)),
    }[kind]


def test_index_agrees_with_trying_every_rule_on_every_post():
    chance = random.Random(1)
    rules, tests = zip(*(random_rule(chance, 3) for _ in range(300)), strict=True)
    posts = [chance.choices(WORDS, k=chance.randint(1, 7)) for _ in range(300)]
    expected = [[number for number, holds in enumerate(tests) if holds(words)] for words in posts]
    assert matched(rules, [" ".join(words) for words in posts]) == expected
