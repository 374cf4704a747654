"""Records that are not JSON objects: bare text, or something that must not be scored as if it were."""

import re

from consumers.formats.outcomes import Outcome, Post, Skip, Unreadable

NOT_UTF8 = "not UTF-8 text"
CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
SIGNATURES = {
    b"\x00\x00": "Schema Registry framing (Avro, Protobuf or JSON Schema)",
    b"\x00\x01": "Schema Registry framing (Avro, Protobuf or JSON Schema)",
    b"Obj\x01": "an Avro container",
    b"\xc3\x01": "an Avro single object",
    b"\x1f\x8b": "gzip data",
    b"\x28\xb5\x2f\xfd": "zstd data",
    b"\xff\xfe": "UTF-16",
    b"\xfe\xff": "UTF-16",
}


def read_bare(record: bytes) -> Outcome:
    for signature, name in SIGNATURES.items():
        if record.startswith(signature):
            return Unreadable(f"{name}, where JSON or text in UTF-8 is expected")
    if CONTROL.search(record):
        return Unreadable("binary data, where JSON or text in UTF-8 is expected")
    if record.endswith(b"}") and b'":' in record:
        return Unreadable("broken JSON: the record's start is missing")
    text = record.decode().strip()
    return Post(text) if text and text != "null" else Skip()
