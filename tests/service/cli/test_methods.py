import json
import re
from typing import get_args

import pytest
from typer.testing import CliRunner

from models.errors import MoodwireError
from models.model_file import load_model
from models.ngrams.options import Smoothing
from service.cli.app import app

POSTS = {"positive": "dog bites man", "negative": "man bites dog"}
WEATHER = "sunny warm beach\nsunny cold ski\nrainy cold cinema\nrainy warm cinema\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [json.dumps({"text": text, "label": label}) for label, text in POSTS.items()]
    (tmp_path / "posts.jsonl").write_text("\n".join(rows * 9))
    (tmp_path / "weather.dat").write_text(WEATHER * 3)


def run(command, **arguments):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False, **arguments)


def accuracy(arguments):
    return json.loads(run(f"evaluate {arguments} --model m --json").stdout)["accuracy"]


@pytest.mark.parametrize("smoothing", get_args(Smoothing))
@pytest.mark.parametrize(("order", "expected"), [(1, 0.5), (2, 1), (3, 1)])
def test_only_orders_above_one_see_word_order(smoothing, order, expected):
    run(f"train posts.jsonl --out m --order {order} --smoothing {smoothing}")
    assert load_model("m").naive_bayes.options.smoothing == smoothing
    assert accuracy("posts.jsonl --classifier nb") == expected


@pytest.mark.parametrize("pruning", ["--prune-count 9", "--prune-entropy 5"])
def test_pruning_every_bigram_loses_word_order(pruning):
    run(f"train posts.jsonl --out m --order 2 {pruning}")
    assert accuracy("posts.jsonl --classifier nb") == 0.5


def test_textbook_gis_reports_each_iteration_and_stops_at_the_target_error():
    report = run("train posts.jsonl --out m --algorithm gis --variance inf --target-error 0.5").stderr
    errors = [float(error) for error in re.findall(r"log-likelihood -[\d.]+, squared error ([\d.]+)", report)]
    assert errors[-1] <= 0.5 < errors[-2]
    assert accuracy("posts.jsonl --classifier maxent") == 1


@pytest.mark.parametrize("algorithm", ["gis", "scgis"])
def test_event_files_have_any_outcomes_and_unseen_features_do_nothing(algorithm, tmp_path):
    run(f"train weather.dat --out m --algorithm {algorithm}")
    (tmp_path / "new.txt").write_text(
        "\ufeffwindy sunny cold ski\r\n\r\nrainy cinema\r\nrainy opera\r\n", "utf-8"
    )
    assert accuracy("weather.dat") == 1
    assert accuracy("new.txt --events") == pytest.approx(2 / 3)


def test_a_name_is_real_valued_only_if_it_always_has_a_number(tmp_path):
    (tmp_path / "a.dat").write_text("x=1 y=3 noun=7 low\nx=3 y=1 noun=cat high\n")
    (tmp_path / "b.dat").write_text("x=0.5 y=2.5 low\nx=2.5 y=0.5 high\n")
    assert "4 features (2 with real values)" in run("train a.dat --out m").stdout
    assert accuracy("b.dat") == 1
    assert "6 features (0 with real values)" in run("train a.dat --out m --no-real-values").stdout


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no events"),
        ("a yes\nb yes\n", "only one outcome, yes"),
        ("a yes\nno\n", "line 2: expected features"),
        ("x=1 yes\nx=-1 no\n", "line 2: x needs a value from 0"),
        ("x=nan yes\nx=1 no\n", "line 1: x needs a value from 0"),
    ],
)
def test_bad_events_are_refused_with_cause_and_place(content, message, tmp_path):
    (tmp_path / "bad.dat").write_text(content)
    with pytest.raises(MoodwireError, match=message):
        run("train bad.dat --out m")


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("weather.dat", "evaluate posts.jsonl --model m", "trained on event files"),
        ("posts.jsonl", "evaluate weather.dat --model m", "is a model of posts"),
        ("weather.dat", "evaluate weather.dat", "needs --model"),
        ("weather.dat", "train weather.dat --out n --order 2", "only MaxEnt's options"),
        ("posts.jsonl", "train posts.jsonl --out n --base m --order 2", "keeps its base's n-gram order"),
        ("posts.jsonl", "train posts.jsonl --out n --base m --held-out 0.2", "keeps its base's blend"),
        ("posts.jsonl --language es", "train posts.jsonl --out n --base m --spelling", "English only"),
        ("posts.jsonl", "train posts.jsonl --out n --smoothing katz --add-k 2", "both add-k and katz"),
        ("posts.jsonl", "train posts.jsonl --out n --add-k 2 --prior-strength 9", "both add-k and unigram"),
        ("posts.jsonl", "train posts.jsonl --out n --no-real-values", "is for event files"),
        ("posts.jsonl", "train posts.jsonl --out n --language russian", "a code such as en"),
        ("weather.dat", "train weather.dat --out n --label-column x", "don't apply to event files"),
        ("weather.dat", "evaluate weather.dat --model m --encoding utf-16", "don't apply to event files"),
    ],
)
def test_choices_that_do_not_go_together_are_refused(first, second, message):
    run(f"train {first} --out m")
    with pytest.raises(MoodwireError, match=message):
        run(second)


def test_spell_corrects_each_line_and_passes_other_bytes_through():
    assert run("spell", input=b"terible caf\xe9\r\n\nwierd").stdout_bytes == b"terrible caf\xe9\r\n\nweird"
