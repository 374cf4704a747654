import csv
import io
import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from models.labels import LABELS, SENTIMENTS
from models.model_file import load_model
from models.text.scanner import tokenise
from service.cli.app import app
from service.scoring.run import EXPLAINED_AT_ONCE

GOOD, BAD = "I love it, wonderful!", "I hate it, awful"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def score(*arguments, stdin=None):
    return CliRunner().invoke(app, ["score", *arguments], input=stdin)


def lines_of(result):
    return [json.loads(line) for line in result.stdout_bytes.splitlines()]


def rows_of(content, delimiter=","):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=delimiter))


def test_each_post_gets_a_line_in_order():
    result = score(stdin=json.dumps({"id": 2**63, "text": GOOD}) + f'\n\n{{"limit": {{}}}}\n{BAD}\n')
    first, second = lines_of(result)
    assert result.exit_code == 0
    assert list(first) == ["id", "text", "label", "probabilities"]
    assert (first["id"], first["text"], first["label"]) == (str(2**63), GOOD, "positive")
    assert (second["id"], second["label"]) == (None, "negative")
    assert tuple(first["probabilities"]) == SENTIMENTS
    assert sum(first["probabilities"].values()) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("classifier", ["nb", "maxent"])
def test_results_are_the_models_for_each_text_and_language(classifier):
    texts, langs = [GOOD, BAD, "the bus is at five", "Das ist sehr gut"], ["en", "", "", "de"]
    stdin = "".join(
        json.dumps({"text": t, "lang": lang}) + "\n" for t, lang in zip(texts, langs, strict=True)
    )
    lines = lines_of(score("--classifier", classifier, stdin=stdin))
    expected = load_model(None).score(tokenise(texts), langs, classifier=classifier)
    assert [line["label"] for line in lines] == [LABELS[label] for label in expected.labels]
    assert lines[2]["probabilities"]["neutral"] == pytest.approx(expected.probabilities[2, 1], abs=1e-5)
    assert (lines[3]["label"], lines[3]["probabilities"]) == ("unrated", None)


def test_a_bad_row_is_reported_with_its_line_and_the_rest_are_scored():
    result = score(stdin='{"text": "a"}\n\n{"text": \n{"text": "b"}\n')
    assert [line["text"] for line in lines_of(result)] == ["a", "b"]
    assert "standard input, line 3: broken JSON" in result.stderr
    assert result.exit_code == 1


def test_a_long_file_keeps_its_order_and_rows_before_a_fatal_fault_are_written(folder):
    (folder / "a.json").write_text(json.dumps([{"id": row, "text": "hi"} for row in range(10_000)])[:-1])
    result = score("a.json")
    assert [line["id"] for line in lines_of(result)] == list(map(str, range(10_000)))
    assert "never closed" in str(result.exception)


def test_a_file_of_bad_rows_alone_gives_no_output():
    result = score(stdin='{"said": "hi"}\n')
    assert (result.stdout, result.exit_code) == ("", 1)
    assert "keys found: said" in result.stderr


def test_explain_names_the_words():
    (line,) = lines_of(score("--explain", stdin=GOOD))
    assert "love" in [part["feature"] for part in line["explanation"]["maxent"]["parts"]]
    header, row = rows_of(score("--explain", "--format", "csv", stdin=GOOD).stdout_bytes)
    assert header[-1] == "explanation" and "(+" in row[-1] and "bias" not in row[-1]


def test_each_post_of_a_long_file_gets_its_own_explanation(folder):
    texts = ["good", "bad", "bus"] * EXPLAINED_AT_ONCE
    (folder / "posts.txt").write_text("\n".join(texts))
    lines = lines_of(score("posts.txt", "--explain"))
    assert [line["explanation"]["tokens"][0]["term"] for line in lines] == texts


def test_the_settings_paths_are_used(folder):
    (folder / "moodwire.toml").write_text('[fields]\ntext = "m.said"\nid = "m.key"\n')
    (line,) = lines_of(score(stdin=json.dumps({"m": {"said": GOOD, "key": 7}})))
    assert (line["id"], line["text"]) == ("7", GOOD)


def test_csv_keeps_the_inputs_columns_and_makes_no_formula(folder):
    content = f'Date;Said;Label;=x\n01/02/2027;"=1+1\ncafé";-1;@ann\n02/02/2027;{GOOD};1;\n'
    (folder / "in.csv").write_text(content, encoding="utf-8")
    assert score("in.csv", "--text-column", "said", "--out", "out.csv").exit_code == 0
    header, first, second = rows_of((folder / "out.csv").read_bytes())
    assert header == ["Date", "Said", "Label", "'=x", "predicted_label", *SENTIMENTS]
    assert first[:4] == ["01/02/2027", "'=1+1\ncafé", "-1", "'@ann"]
    assert second[1:5] == [GOOD, "1", "", "positive"]


def test_csv_of_json_has_its_keys_and_of_a_payload_the_plain_posts():
    own = json.dumps({"tweet": GOOD, "likes": 3, "tags": ["a"]})
    header, row = rows_of(score("--semicolons", stdin=own).stdout_bytes, ";")
    assert (header[:4], row[:4]) == (["tweet", "likes", "tags", "label"], [GOOD, "3", '["a"]', "positive"])
    assert row[4].startswith("0,")
    payload = json.dumps({"data": [{"id": "1", "text": GOOD}, {"id": "2", "text": BAD}]})
    header, *rows = rows_of(score("--format", "csv", stdin=payload).stdout_bytes)
    assert header[:6] == ["id", "text", "created_at", "lang", "author", "label"]
    assert [(row[0], row[5]) for row in rows] == [("1", "positive"), ("2", "negative")]


def test_neither_the_input_nor_an_earlier_output_is_lost(folder):
    (folder / "a.csv").write_text("text\nhi\n")
    assert "the file being read" in str(score("a.csv", "--out", "a.csv").exception)
    assert "No such file" in str(score("missing.csv", "--out", "a.csv").exception)
    assert (folder / "a.csv").read_text() == "text\nhi\n"


def test_a_pipe_is_answered_line_by_line_and_its_closing_is_quiet():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "service", "score"], bufsize=0, **pipes) as process:
        process.stdin.write(GOOD.encode() + b"\n")
        assert json.loads(process.stdout.readline())["label"] == "positive"
        process.stdout.close()
        process.stdin.write(b"more\n")
        process.stdin.close()
        assert process.stderr.read() == b""
