import json

import pytest
from typer.testing import CliRunner

from models.errors import MoodwireError
from models.model_file import load_model
from service.cli.app import app


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.fixture
def labelled(tmp_path):
    path = tmp_path / "labelled.csv"
    path.write_text("text,label\n" + "so zorp,positive\nso blarg,negative\n" * 30)
    return path


@pytest.mark.parametrize("base", [(), ("--base", "default")])
def test_a_trained_model_is_evaluated(labelled, tmp_path, base):
    out = tmp_path / "mine.model"
    assert "log-likelihood" in run("train", labelled, "--out", out, *base).stderr
    figures = json.loads(run("evaluate", labelled, "--model", out, "--json").stdout)
    assert (figures["accuracy"], figures["macro_recall"], figures["macro_f1"]) == (1, 1, 1)
    assert figures["confusion"]["positive"]["positive"] == 30
    assert "macro_recall      1.0000" in run("evaluate", labelled, "--model", out).stdout
    assert load_model(out).metadata["data"]["files"] == ["labelled.csv"]


def test_evaluate_goes_by_a_posts_language_tag_as_score_does(tmp_path):
    file = tmp_path / "tagged.csv"
    file.write_text("text,label,lang\nI love it,positive,en\nI love it,positive,fr\n")
    row = json.loads(run("evaluate", file, "--json").stdout)["confusion"]["positive"]
    assert (row["positive"], row["unrated"]) == (1, 1)


def test_the_training_file_is_never_overwritten(labelled):
    with pytest.raises(MoodwireError, match="one of the inputs"):
        run("train", labelled, "--out", labelled)


def test_adapting_to_a_language_that_would_stay_unrated_is_refused(tmp_path):
    file = tmp_path / "es.csv"
    file.write_text("text,label\nel servicio de la tienda es muy malo,negative\n")
    with pytest.raises(MoodwireError, match="train without --base"):
        run("train", file, "--out", tmp_path / "m", "--base", "default")
