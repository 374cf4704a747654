"""What a file is known by. Stored positions and made ids rest on this, so it can't change."""

import hashlib
import json
from collections.abc import Sequence

from consumers.files.batch import FileBatch
from consumers.files.options import FileOptions

AS_COMMAS = bytes.maketrans(b";\t|", b",,,")


def written_rows(batch: FileBatch, options: FileOptions) -> Sequence[bytes]:
    """Each row as the file has it, whatever options it is read with.

    A row that was cut short, even inside quotes, must be the start of its whole self. So separators are all
    alike, and quotes and empty last cells are left out.
    """
    rows: Sequence[bytes]
    if batch.header:
        rows = [",".join(row).encode().translate(AS_COMMAS, b'"').rstrip(b",") for row in batch.cells]
    else:
        rows = batch.objects or [
            row if isinstance(row, bytes) else row.text.encode() for row in batch.content
        ]
    if options.encoding:
        return [row.decode(errors="replace").encode(options.encoding, "replace") for row in rows]
    return rows


def options_digest(options: FileOptions) -> str:
    """The same for two runs that were told the same about their files."""
    fields = options.fields and options.fields.model_dump(exclude_defaults=True)
    given = {name: value for name, value in (vars(options) | {"fields": fields}).items() if value}
    return hashlib.sha256(json.dumps(given, sort_keys=True).encode()).hexdigest()[:8]
