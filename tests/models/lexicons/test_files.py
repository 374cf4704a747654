import pytest

from models.errors import MoodwireError
from models.lexicons.files import read_lexicon

LIWC = """%
1\taffect (Affect)
\t02\tcogmech
%
happ*\t1
happen*\t2
happy\t1\t02
kind\t<of>1/2
sort of\t2
think 2
"""
SENTIWORDNET = """# POS\tID\tPosScore\tNegScore\tSynsetTerms\tGloss
a\t00000001\t0.75\t0\tsnug#1 well_made#1\ta gloss; "with #2 in it"
a\t00000002\t0\t0.375\tsnug#2\ttoo tight
n\t00000003\t0\t0\ttable#1\tfurniture
\t\t\t\t#\t
"""


@pytest.fixture
def read(tmp_path):
    def read(text, name="lexicon.txt", encoding="utf-8", newline="\n"):
        (tmp_path / name).write_text(text, encoding=encoding, newline=newline)
        return read_lexicon(tmp_path / name)

    return read


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_liu_list_is_the_same_however_it_was_saved(read, encoding, newline):
    lexicon = read(";;;\n; Opinion Lexicon: Negative\n;\n\nnaïve\nTwo-faced \n", "a.txt", encoding, newline)
    assert lexicon.words == {"naïve": {"negative": 1}, "two-faced": {"negative": 1}}


def test_bare_words_take_their_polarity_from_the_file_name(read):
    assert read("snug\n", "posts-positive.txt").words == {"snug": {"positive": 1}}


def test_signed_values_are_split_by_polarity_and_extra_columns_ignored(read):
    lexicon = read("# mine\nword\tscore\n;)\t1.5\t0.4\t[1, 2]\n#fail\t-2\nOK\t1\nok\t2\nmeh\t0\n")
    assert read('"word"\t"score"\n"snug"\t"2"\n').words == {"snug": {"positive": 2}}
    assert lexicon.words == {";)": {"positive": 1.5}, "#fail": {"negative": 2}, "ok": {"positive": 1.5}}


def test_sentiwordnet_senses_are_weighted_by_rank(read):
    words = read(SENTIWORDNET).words
    assert words == {"snug": {"positive": 0.5, "negative": 0.125}, "well made": {"positive": 0.75}}
    assert read("0.75 0 snug 1 well_made 1\n0 0.375 snug 2\n").words == words


@pytest.mark.parametrize(
    ("word", "categories"),
    [
        ("happy", {"affect", "cogmech"}),
        ("happiness", {"affect"}),
        ("happened", {"cogmech"}),
        ("hap", set()),
        ("kind", {"cogmech"}),
        ("think", {"cogmech"}),
        ("thinking", set()),
    ],
)
def test_liwc_word_gets_its_own_entry_or_its_longest_wildcard(read, word, categories):
    assert set(read(LIWC).values(word)) == categories


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no entries"),
        ("; only a comment\n", "no entries"),
        ("snug,1.5\n", "line 1: a word and its value need a tab"),
        ("snug\n", "'positive' or 'negative' in its file name"),
        ("snug\t1\nbad\tnan\n", "line 2: expected a word, a tab and a number"),
        ("%\n1\taffect\n", "line 1: .* closing %"),
        ("%\n1\taffect\n%\nsnug\t7\n", "line 4: category 7"),
        (SENTIWORDNET + "a\t4\t0.5", "line 6: expected POS"),
    ],
)
def test_bad_file_is_refused_with_cause_and_place(read, text, message):
    with pytest.raises(MoodwireError, match=message):
        read(text)
