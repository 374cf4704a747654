import pytest

from models.explanation import explain
from models.lexicons.lexicon import Lexicon
from models.training.options import Options
from models.training.train import train

LIWC = Lexicon("liwc", {"think": {"cognitive": 1}}, {"joy": {"affective": 1}, "joyst": {"games": 1}})


@pytest.fixture(scope="module")
def model():
    texts = ["so joyful", "not joyous", "a joystick, I think"]
    return train(texts, ["positive", "negative", "neutral"], Options(lexicons=(LIWC,)))


def lexicon_parts(model, text):
    return [part for part in explain(model, [text])[0].maxent.parts if part.kind == "lexicon"]


@pytest.mark.parametrize(
    ("text", "category"), [("joyfulness", "affective"), ("joysticks", "games"), ("think", "cognitive")]
)
def test_categories_appear_in_explanations_even_for_words_unseen_in_training(model, text, category):
    assert {part.feature.split()[0] for part in lexicon_parts(model, text)} == {f"liwc:{category}"}


def test_negated_words_get_weights_of_their_own(model):
    plain, negated = (
        sum(part.score for part in lexicon_parts(model, text)) for text in ("joyfully", "not joyfully")
    )
    assert plain > 0 > negated
