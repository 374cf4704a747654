"""A batch of a file with its results, as both kinds of output take it."""

from collections.abc import Iterator
from typing import NamedTuple

from consumers.files.batch import FileBatch
from consumers.formats.posts import Posts
from models.explanation import Explanation
from models.results import Results


class Scored(NamedTuple):
    batch: FileBatch
    posts: Posts
    results: Results
    explanations: Iterator[Explanation] | None  # made as they are read
