"""A batch of a file with its results, as both kinds of output take it."""

from typing import Any, NamedTuple

from consumers.files.batch import FileBatch
from consumers.formats.posts import Posts
from models.explanation import Explanation


class Scored(NamedTuple):
    batch: FileBatch
    posts: Posts
    results: list[dict[str, Any]]  # see `public_results`
    explanations: list[Explanation] | None
