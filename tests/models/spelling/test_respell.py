import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.spelling import channel
from models.spelling.build import assemble
from models.spelling.respell import respell
from models.spelling.search import NARROW_SEARCHES_PER_POST
from models.spelling.speller import english_speller


@pytest.fixture(scope="module")
def english():
    return english_speller()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("the servcie was terible", "the service was terrible"),
        ("Rediculous!  So   dissapointed…\r\n", "Ridiculous!  So   disappointed…\r\n"),
        ("(wierd) 😀 ﬁne, Straße horrable😡", "(weird) 😀 ﬁne, Straße horrible😡"),
        ("@terible #terible terible", "@terible #terible terrible"),
        ("\ufeffteh \udce9 end", "\ufeffthe \udce9 end"),
        ("", ""),
    ],
)
def test_misspelt_words_change_and_nothing_else_does(english, typed, meant):
    assert respell(english, [typed]) == [meant]


@pytest.mark.parametrize(
    "line",
    [
        "I met Kaitlynn and Deshawn at Grubbly",
        "Jaxson called",
        "my iPhoen and TERIBLE things",
        "spotify and lyft beat netflix",
        "ngl bruh this is bussin, finna yeet lol",
        "im goin 2nite, luv u, thx, dont wait",
        "sooooo goooood",
        "$terible https://example.com/terible terible.com me@terible.org is_terible",
        "it was cut off in the midd...",
        "colour color realise realize",
    ],
)
def test_names_brands_handles_and_slang_are_left_alone(english, line):
    assert respell(english, [line]) == [line]


def test_the_neighbours_decide_between_equally_close_words():
    texts = ["a tasty batter"] * 9 + ["much better now"] * 9
    speller = assemble(dict.fromkeys(" ".join(texts).split(), 1.0), [], texts)
    corrected = respell(speller, ["tasty botter", "much botter", "botter now"])
    assert corrected == ["tasty batter", "much better", "better now"]


def test_english_context_changes_the_correction(english):
    assert respell(english, ["a wonderful plase", "plase help me"]) == ["a wonderful place", "please help me"]


def test_a_narrow_search_gives_each_post_the_same_fixed_effort(english):
    expected = "terrible " * NARROW_SEARCHES_PER_POST + "terible " * 5
    assert respell(english, ["terible " * (NARROW_SEARCHES_PER_POST + 5)] * 2, wide=False) == [expected] * 2


@pytest.mark.parametrize("wide", [False, True])
@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.text("aeirstlT .!'é\n", max_size=40) | st.text(max_size=10), max_size=6))
def test_a_line_is_corrected_the_same_alone_as_in_any_batch(english, wide, lines):
    assert respell(english, lines, wide) == [respell(english, [line], wide)[0] for line in lines]


@pytest.mark.parametrize(
    ("typed", "meant", "cost"),
    [
        ("same", "same", 0),
        ("leter", "letter", channel.SINGLED),
        ("lettre", "letter", channel.SWAP),
        ("lottter", "letter", channel.VOWEL_FOR_VOWEL + channel.DOUBLED),
        ("kat", "cat", channel.SOUND_ALIKE + channel.WRONG_START),
    ],
)
def test_channel_cost_is_the_sum_of_the_mistakes(typed, meant, cost):
    typed, meant = (np.frombuffer(bytearray(word.encode()), np.uint8) for word in (typed, meant))
    assert channel.typing_cost(typed, meant, np.inf, channel.channel_scratch()) == cost
