"""The model file: a fixed header, then the Model as zlib-compressed MessagePack."""

from dataclasses import replace
from io import BytesIO
from pathlib import Path

import msgspec
import numpy as np

from models.encoding import decode, encode
from models.envelope import Envelope
from models.errors import MoodwireError
from models.labels import SENTIMENTS
from models.model import VERSION_BYTES, Model
from models.text.grammar import ROLES
from models.text.terms import PLACEHOLDERS

SHIPPED = Path(__file__).parent / "shipped" / "english.model"


class ModelFileError(MoodwireError):
    pass


OF_POSTS = Envelope(
    b"MOODWIRE", "model", "moodwire train", largest_content=2**31, compression_level=3, error=ModelFileError
)
OF_EVENTS = replace(OF_POSTS, magic=b"MOODEVNT")
OTHER_KIND = {
    OF_POSTS.magic: "is a model of posts, and cannot be used on event files",
    OF_EVENTS.magic: "was trained on event files, and cannot be used on posts",
}


def dump_model(model: Model) -> bytes:
    return OF_POSTS.seal(encode(model))


def save_model(model: Model, path: Path) -> None:
    write_model_file(dump_model(model), path)


def write_model_file(data: bytes, path: Path) -> None:
    """A reader of `path` finds the old model or the new one, never half."""
    partial = path.with_name(f"{path.name}.partial")
    partial.write_bytes(data)
    partial.replace(path)


def parse_model(data: bytes, name: str) -> Model:
    """`name` says in messages where the data came from. The model comes back ready to score."""
    content, digest = unpack(data, name, OF_POSTS)
    try:
        model = decode(content, Model)
        _check(model)
    except (msgspec.DecodeError, RecursionError, ValueError) as error:
        raise ModelFileError(f"{name} is not a valid model: {error}") from None
    # The file's own checksum: encoding again would differ once a later release has added a field.
    vars(model)["version"] = digest[:VERSION_BYTES].hex()
    _ = model.weights, model.space.bigram_slots, model.space.vocabulary.roles
    return model


def load_model(path: Path | str | None = None) -> Model:
    """None or "default" is the shipped model."""
    file = SHIPPED if path is None or str(path) == "default" else Path(path)
    return parse_model(read_model_file(file), str(file))


def read_model_file(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise ModelFileError(f"cannot read the model {file}: {error.strerror}") from None


def shipped_model_bytes() -> bytes:
    return SHIPPED.read_bytes()


def unpack(data: bytes, name: str, envelope: Envelope) -> tuple[bytes, bytes]:
    magic = data[: len(envelope.magic)]
    if magic != envelope.magic and magic in OTHER_KIND:
        raise ModelFileError(f"{name} {OTHER_KIND[magic]}")
    return envelope.open(BytesIO(data), name)


def _check(model: Model) -> None:
    """Kernels check no bounds, so every size and index that they rely on is checked here."""
    space, lexicon, vocabulary = model.space, model.space.lexicon, model.space.vocabulary
    grammar, blend = vocabulary.grammar, model.blend
    sound = {
        "classes": len(model.classes) >= 2 and set(model.classes) <= set(SENTIMENTS),
        "vocabulary": vocabulary.spellings.startswith("\n".join(PLACEHOLDERS) + "\n"),
        "grammar": grammar.roles.keys() <= ROLES.keys()
        and all(rewrite.pattern for rewrite in grammar.rewrites)
        and all(word and "\n" not in word for word in grammar.words())
        and (vocabulary.ids(grammar.words()) >= 0).all(),
        "dictionary": vocabulary.speller is None or vocabulary.speller.is_sound(),
        "lexicon": lexicon.first_entry.shape == (len(vocabulary) + 1,)
        and lexicon.first_entry[0] == 0
        and (lexicon.first_entry[1:] >= lexicon.first_entry[:-1]).all()
        and lexicon.columns.shape == lexicon.values.shape == (lexicon.first_entry[-1],)
        and ((lexicon.columns >= 0) & (lexicon.columns < len(lexicon.names)) & (lexicon.values > 0)).all(),
        "language": model.language.by_word.shape == (len(vocabulary),)
        and model.language.by_script.shape == (256,),
        "weights": space.bigrams.ndim == 1
        and model.maxent.shape == model.naive_bayes.counts.shape == (len(space), 3)
        and model.naive_bayes.is_sound()
        and np.isfinite(model.weights).all(),
        "blend": min(blend.temperature, blend.nb_temperature, blend.maxent_temperature) > 0
        and np.isfinite([blend.nb_share, *blend.biases]).all(),
    }
    if faulty := [part for part, holds in sound.items() if not holds]:
        raise ValueError(f"faults in its {' and '.join(faulty)}")
