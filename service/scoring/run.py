"""Read, decode, score, write: a batch at a time, so that memory stays flat and a pipe stays live."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from consumers.files.batch import FileBatch
from consumers.files.options import FileOptions
from consumers.files.reader import read_batches
from consumers.files.stream import STANDARD_INPUT
from consumers.formats.posts import Posts
from models.blend import Classifier
from models.errors import MoodwireError
from models.explanation import Explanation, explain
from models.model import Model
from models.results import result_columns
from models.text.scanner import tokenise
from service.scoring.csv_output import CsvOutput
from service.scoring.json_output import JsonOutput
from service.scoring.scored import Scored

BATCH_SIZE = 4096  # small enough to stay in the processor's cache
EXPLAINED_AT_ONCE = 1024  # an explanation is a hundred times the size of its post


@dataclass(frozen=True)
class Request:
    path: Path
    options: FileOptions
    classifier: Classifier | None
    explain: bool
    out: Path | None
    as_csv: bool
    semicolons: bool


def score_file(request: Request, model: Model) -> int:
    """Returns the number of bad rows, each of which has been reported on stderr."""
    batches = read_batches(request.path, request.options, BATCH_SIZE, for_counting=False)
    first = list(islice(batches, 1))  # a file that can't be read must not cost the user the last output
    bad_rows = 0
    with opened_output(request) as stream, progress_bar(request) as show_progress:
        output = (
            CsvOutput(stream, warn, semicolons=request.semicolons) if request.as_csv else JsonOutput(stream)
        )
        for scored in scored_batches(chain(first, batches), model, request):
            batch = scored.batch
            for record, reason in batch.decode().rejected:
                warn(f"{batch.name}, line {batch.lines[record]}: {reason}")
                bad_rows += 1
            if scored.posts:
                output.write(scored)
                stream.flush()
            show_progress(batch.progress)
    return bad_rows


def scored_batches(batches: Iterable[FileBatch], model: Model, request: Request) -> Iterator[Scored]:
    """The kernels release the GIL, so one batch is scored while the last is written and the next is read."""
    pending: deque[Future[Scored]] = deque()
    with ThreadPoolExecutor(1) as scorer:
        try:
            for batch in batches:
                pending.append(scorer.submit(score_batch, batch, batch.decode().posts, model, request))
                # A pipe's next rows may be long in coming, and these must not wait for them.
                if len(pending) > 1 or batch.progress is None:
                    yield pending.popleft().result()
        except MoodwireError:
            yield from (future.result() for future in pending)
            raise
        yield from (future.result() for future in pending)


def score_batch(batch: FileBatch, posts: Posts, model: Model, request: Request) -> Scored:
    scores = model.score(tokenise(posts.texts), posts.langs, classifier=request.classifier)
    return Scored(
        batch, posts, result_columns(scores), explained(model, posts.texts) if request.explain else None
    )


def explained(model: Model, texts: list[str]) -> Iterator[Explanation]:
    for first in range(0, len(texts), EXPLAINED_AT_ONCE):
        yield from explain(model, texts[first : first + EXPLAINED_AT_ONCE])


def warn(message: str) -> None:
    print(f"moodwire: {message}", file=sys.stderr)


@contextmanager
def opened_output(request: Request) -> Iterator[BinaryIO]:
    if request.out is None:
        yield sys.stdout.buffer
        return
    if request.path != STANDARD_INPUT and request.out.exists() and request.out.samefile(request.path):
        raise MoodwireError(f"--out {request.out} is the file being read; choose another name")
    with request.out.open("wb") as file:
        yield file


@contextmanager
def progress_bar(request: Request) -> Iterator[Callable[[float | None], None]]:
    """Only where someone is watching and the results go elsewhere."""
    if request.path == STANDARD_INPUT or not sys.stderr.isatty() or (sys.stdout.isatty() and not request.out):
        yield lambda share: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("Scoring", total=1)
        yield lambda share: progress.update(task, completed=share)
