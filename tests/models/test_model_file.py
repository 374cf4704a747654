import pickle
from dataclasses import replace

import pytest

from models.model_file import OF_POSTS, ModelFileError, dump_model, load_model, parse_model
from models.text.scanner import tokenise
from models.training.train import train


@pytest.fixture(scope="module")
def model():
    return train(["good day", "bad day"], ["positive", "negative"])


def test_a_model_reads_back_the_same(model):
    loaded, tokens = parse_model(dump_model(model), "m"), tokenise(["good", "not bad"])
    assert (loaded.version, loaded.classes) == (model.version, model.classes)
    assert loaded.metadata == model.metadata
    assert (loaded.score(tokens).probabilities == model.score(tokens).probabilities).all()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: b"", "empty"),
        (lambda data: data[:5], "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data + b"\n", "damaged"),
        (lambda data: data[:200] + bytes([data[200] ^ 1]) + data[201:], "damaged"),
        (lambda data: pickle.dumps({"weights": []}), "not a Moodwire model"),
        (lambda data: OF_POSTS.magic + b"\x63" + data[len(OF_POSTS.magic) + 1 :], "upgrade"),
    ],
)
def test_a_bad_file_gets_its_name_and_cause(model, spoil, cause):
    with pytest.raises(ModelFileError, match=rf"mine\.model .*{cause}"):
        parse_model(spoil(dump_model(model)), "mine.model")


def test_arrays_that_do_not_fit_each_other_are_refused(model):
    with pytest.raises(ModelFileError, match="weights"):
        parse_model(dump_model(replace(model, maxent=model.maxent[:-1])), "m")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ModelFileError, match=r"absent\.model"):
        load_model(tmp_path / "absent.model")
