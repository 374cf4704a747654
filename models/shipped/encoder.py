"""Vectors of single words, from a pretrained encoder. Only building the shipped model needs them."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import track

from models.arrays import Singles
from models.errors import MoodwireError

BATCH = 256  # words


def word_vectors(words: Sequence[str], encoder: str, cache: Path) -> Singles:
    """[words, dimensions]. `encoder` names a model on Hugging Face; it runs only on words not in `cache`."""
    path = cache / f"{encoder.replace('/', '--')}.npz"
    known: list[str] = []
    blocks = []
    if path.exists():
        with np.load(path) as stored:
            known, blocks = stored["words"].tobytes().decode().split("\n"), [stored["vectors"]]
    if missing := sorted(set(words).difference(known)):
        known += missing
        blocks.append(_encode(missing, encoder).astype(np.float16))
        cache.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft.npz")
        np.savez(draft, words=np.frombuffer("\n".join(known).encode(), np.uint8), vectors=np.vstack(blocks))
        draft.replace(path)
    row = {word: position for position, word in enumerate(known)}
    return np.vstack(blocks)[[row[word] for word in words]].astype(np.float32)


def _encode(words: list[str], encoder: str) -> Singles:
    """The mean of the last layer over each word's pieces."""
    try:
        import torch
        from transformers import AutoModelForTextEncoding, AutoTokenizer
    except ImportError as error:
        raise MoodwireError(
            f"building the shipped model needs {error.name}: pip install '.[encoders]'"
        ) from error
    network = AutoModelForTextEncoding.from_pretrained(encoder).eval()
    pieces = AutoTokenizer.from_pretrained(encoder)(words)["input_ids"]
    by_length = defaultdict(list)  # so that no batch needs padding
    for row, ids in enumerate(pieces):
        by_length[len(ids)].append(row)
    batches = [rows[at : at + BATCH] for rows in by_length.values() for at in range(0, len(rows), BATCH)]
    vectors = np.empty((len(words), network.config.hidden_size), np.float32)
    with torch.inference_mode():
        for rows in track(batches, f"Encoding {len(words):,} words", console=Console(stderr=True)):
            states = network(input_ids=torch.tensor([pieces[row] for row in rows])).last_hidden_state
            vectors[rows] = states.mean(dim=1).numpy()
    return vectors
