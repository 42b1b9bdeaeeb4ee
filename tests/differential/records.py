"""Reads the metadata records of a log segment or a snapshot."""

import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass

from tests.cluster.harness.batches import read_signed
from tests.cluster.harness.wire import BLOCKS, Codec, Message, read_varint

NAMES = {block.id: name for name, block in BLOCKS.items() if block.kind == "record"}
# The base offset, the attributes and the number of records.
BATCH_HEADER = struct.Struct(">q13xh34xi")
CONTROL_BATCH = 0x20


@dataclass(frozen=True)
class Record:
    offset: int
    name: str
    version: int
    fields: Message


def read_record(base_offset: int, data: io.BytesIO) -> Record:
    _attributes, _time, offset_delta, _null_key, size = (read_signed(data) for _ in range(5))
    value = io.BytesIO(data.read(size))
    _frame, kind, version = (read_varint(value) for _ in range(3))
    fields = Codec(NAMES[kind], version).decode(value)
    assert not value.read(), f"bytes are left over in a {NAMES[kind]}"
    return Record(base_offset + offset_delta, NAMES[kind], version, fields)


def whole_batches(content: bytes) -> Iterator[bytes]:
    """Stops short of a batch that is still being written."""
    start = 0
    while (end := start + 12 + int.from_bytes(content[start + 8 : start + 12])) <= len(content):
        yield content[start:end]
        start = end


def records_in(batch: bytes) -> Iterator[Record]:
    base_offset, attributes, count = BATCH_HEADER.unpack_from(batch)
    if attributes & CONTROL_BATCH:
        return
    data = io.BytesIO(batch[BATCH_HEADER.size :])
    for _ in range(count):
        yield read_record(base_offset, io.BytesIO(data.read(read_signed(data))))
