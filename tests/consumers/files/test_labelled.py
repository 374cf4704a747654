import pytest

from consumers.files.labelled import read_labelled
from consumers.files.options import FileOptions
from models.errors import MoodwireError


def read(tmp_path, name, content, **options):
    (tmp_path / name).write_text(content, encoding="utf-8")
    texts, labels = read_labelled([tmp_path / name], FileOptions(**options))
    return texts, labels.tolist()


@pytest.mark.parametrize(
    ("written", "option"),
    [
        (["Negative", " NEUTRAL ", "positive."], None),
        (["neg", "Neu", "POS"], None),
        (["0", "2", "4.0"], "0,2,4"),
        (["-1", "0", "+1"], "-1=neg,0=neutral,1=pos"),
        (["bad", "neutral", "Good"], "negative=bad, positive=good"),
    ],
)
def test_labels_as_people_write_them(tmp_path, written, option):
    content = "Tweet,Sentiment\n" + "".join(
        f"{text},{label}\n" for text, label in zip("abc", written, strict=True)
    )
    assert read(tmp_path, "a.csv", content, labels=option) == (["a", "b", "c"], [0, 1, 2])


def test_json_labels_may_be_numbers_under_any_key_and_on_a_services_payload(tmp_path):
    content = '{"text": "a", "gold": 0}\n{"limit": {}}\n{"id_str": "1", "full_text": "b &amp; c", "gold": 2}'
    assert read(tmp_path, "a.jsonl", content, label_column="gold", labels="0,1,2") == (["a", "b & c"], [0, 2])


def test_times_play_no_part(tmp_path):
    assert read(tmp_path, "a.csv", "text,label,date\na,pos,01/02/2027\n") == (["a"], [2])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'text,label\n"a\nb",pos\nc,1\n', "a.csv, line 4: the label 1 is a number.*--labels"),
        ("a.csv", "text,label\na,mixed\n", "line 2: the label 'mixed'.*--labels"),
        ("a.csv", "text,label\na,\n", "line 2: the row has no label"),
        ("a.csv", "text,gold\na,pos\n", "'text', 'gold'.*--label-column"),
        ("a.csv", "text,label\n", "holds no posts"),
        ("a.jsonl", '{"text": "a", "label": "pos"}\n\n{"text": "b"}', "line 3: no label column"),
        ("a.jsonl", '{"text": "a", "label": "pos"}\n{"text": ', "line 2: broken JSON"),
        ("a.txt", "hello", "plain text has no labels"),
    ],
)
def test_an_error_names_file_line_and_remedy(tmp_path, name, content, message):
    with pytest.raises(MoodwireError, match=message):
        read(tmp_path, name, content)


@pytest.mark.parametrize("option", ["0,4", "0=bad", "0,0,1"])
def test_labels_that_say_too_little_are_refused(tmp_path, option):
    with pytest.raises(MoodwireError, match="can't read --labels"):
        read(tmp_path, "a.csv", "text,label\na,0\n", labels=option)
