"""Record batches for the raw client, well made or not."""

import io
import struct
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tests.cluster.harness.wire import read_varint, varint

CODECS = ("none", "gzip", "snappy", "lz4", "zstd")  # By their number in the attributes.
FRAME = struct.Struct(">qiibI")  # Base offset, length, leader epoch, magic and checksum.
HEADER = struct.Struct(">hiqqqhii")  # From the attributes to the record count.
NO_PRODUCER = (-1, -1, -1)


@dataclass(frozen=True)
class Record:
    value: bytes | None
    key: bytes | None = None
    timestamp: int | None = None  # By default, now.
    offset: int | None = None  # By default, its place in the batch.


def _crc_of_byte(crc: int) -> int:
    for _ in range(8):
        crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    return crc


_CRC_TABLE = [_crc_of_byte(byte) for byte in range(256)]


def crc32c(data: bytes) -> int:
    crc = 0xFFFFFFFF
    for byte in data:
        crc = _CRC_TABLE[(crc ^ byte) & 0xFF] ^ crc >> 8
    return crc ^ 0xFFFFFFFF


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def _signed(number: int) -> bytes:
    return varint(number << 1 ^ number >> 63)


def _sized(data: bytes | None) -> bytes:
    return _signed(-1) if data is None else _signed(len(data)) + data


def read_signed(data: io.BytesIO) -> int:
    number = read_varint(data)
    return number >> 1 ^ -(number & 1)


def _read_sized(data: io.BytesIO) -> bytes | None:
    size = read_signed(data)
    return None if size < 0 else data.read(size)


def batch(
    *contents: Record | bytes,
    producer: Sequence[int] = NO_PRODUCER,
    attributes: int = 0,
    count: int | None = None,
    magic: int = 2,
) -> bytes:
    """Never compressed, whatever the attributes say. `producer` is an id, epoch and sequence."""
    records = [each if isinstance(each, Record) else Record(each) for each in contents]
    times = [now_ms() if each.timestamp is None else each.timestamp for each in records] or [0]
    count = len(records) if count is None else count
    body = HEADER.pack(attributes, count - 1, times[0], max(times), *producer, count)
    for place, record in enumerate(records):
        offset = place if record.offset is None else record.offset
        deltas = _signed(times[place] - times[0]) + _signed(offset)
        body += _sized(b"\0" + deltas + _sized(record.key) + _sized(record.value) + _signed(0))
    return FRAME.pack(0, 9 + len(body), -1, magic, crc32c(body)) + body


def _split(log: bytes) -> Iterator[tuple[int, bytes]]:
    """The base offset of each whole batch, and what follows its checksum."""
    at = 0
    while at + FRAME.size <= len(log):
        base, length, *_ = FRAME.unpack_from(log, at)
        if (end := at + 12 + length) <= len(log):
            yield base, log[at + FRAME.size : end]
        at = end


def codecs_in(log: bytes) -> set[str]:
    return {CODECS[HEADER.unpack_from(body)[0] & 7] for _, body in _split(log)}


def end_of(log: bytes) -> int:
    """The offset after the last whole batch, which compaction may have left without records."""
    return max(base + int(HEADER.unpack_from(body)[1]) + 1 for base, body in _split(log))


def records_in(log: bytes) -> Iterator[Record]:
    """Of batches that are not compressed."""
    for base, body in _split(log):
        _, _, first_time, *_, count = HEADER.unpack_from(body)
        rest = io.BytesIO(body[HEADER.size :])
        for _ in range(count):
            data = io.BytesIO((_read_sized(rest) or b"")[1:])
            timestamp, offset = first_time + read_signed(data), base + read_signed(data)
            key, value = _read_sized(data), _read_sized(data)
            yield Record(value, key, timestamp, offset)
