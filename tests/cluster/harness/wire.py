"""A small client for raw requests. Messages are dicts, laid out by our .def files."""

import io
import socket
import struct
from typing import Any, Self

from codegen.definitions import PRIMITIVES, Block, Field, Versions, parse
from tests.cluster.harness.programs import ROOT

Message = dict[str, Any]

BLOCKS = {
    block.name: block
    for path in sorted((ROOT / "src/protocol/definitions").glob("*.def"))
    for block in parse(path)
}
FORMATS = {
    "bool": ">?",
    "int8": ">b",
    "int16": ">h",
    "uint16": ">H",
    "int32": ">i",
    "int64": ">q",
    "float64": ">d",
    "uuid": "16s",
}


def fields_of(block: Block, field: Field) -> list[Field]:
    """The fields of the struct that is `field`'s type."""
    nested = (inner for inner in block.nested if inner.name == field.type)
    return (next(nested, None) or BLOCKS[field.type]).fields


def includes(versions: Versions, version: int) -> bool:
    return versions.low <= version <= versions.high


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def read_varint(data: io.BytesIO) -> int:
    byte = data.read(1)[0]
    return byte if byte < 0x80 else byte & 0x7F | read_varint(data) << 7


def unpack(layout: str, data: io.BytesIO) -> Any:
    return struct.unpack(layout, data.read(struct.calcsize(layout)))[0]


class Codec:
    """One message at its newest version, which is always a flexible one.

    A tagged or nullable field may be left out of what is written; any other must be given.
    """

    def __init__(self, name: str) -> None:
        self.block = BLOCKS[name]
        self.version = self.block.versions.high

    def write(self, fields: list[Field], value: Message) -> bytes:
        positional, tagged = b"", []
        for field in fields:
            if not includes(field.versions, self.version):
                continue
            if field.tag is None:
                given = value.get(field.name) if field.nullable else value[field.name]
                positional += self._write_field(field, given, field.array)
            elif field.name in value:
                body = self._write_field(field, value[field.name], field.array)
                tagged.append(varint(field.tag) + varint(len(body)) + body)
        return positional + varint(len(tagged)) + b"".join(sorted(tagged))

    def read(self, fields: list[Field], data: io.BytesIO) -> Message:
        present = [field for field in fields if includes(field.versions, self.version)]
        value = {f.name: self._read_field(f, data, f.array) for f in present if f.tag is None}
        for _ in range(read_varint(data)):
            tag, body = read_varint(data), io.BytesIO(data.read(read_varint(data)))
            value |= {f.name: self._read_field(f, body, f.array) for f in present if f.tag == tag}
        return value

    def _write_field(self, field: Field, value: Any, array: bool) -> bytes:
        if value is None:
            return varint(0)
        if array:
            elements = (self._write_field(field, element, False) for element in value)
            return varint(len(value) + 1) + b"".join(elements)
        if field.type not in PRIMITIVES:
            return self.write(fields_of(self.block, field), value)
        if layout := FORMATS.get(PRIMITIVES[field.type].wire):
            return struct.pack(layout, value)
        raw: bytes = value.encode() if isinstance(value, str) else value
        return varint(len(raw) + 1) + raw

    def _read_field(self, field: Field, data: io.BytesIO, array: bool) -> Any:
        wire = PRIMITIVES[field.type].wire if field.type in PRIMITIVES else None
        if not array and wire is None:
            return self.read(fields_of(self.block, field), data)
        if not array and wire in FORMATS:
            return unpack(FORMATS[wire], data)
        length = read_varint(data) - 1
        if length < 0:
            return None
        if array:
            return [self._read_field(field, data, False) for _ in range(length)]
        return data.read(length).decode() if wire == "string" else data.read(length)


def request_bytes(api: str, request: Message) -> bytes:
    """The header and the body, without the length in front."""
    codec = Codec(f"{api}Request")
    client_id = b"harness"
    header = struct.pack(">hhih", codec.block.id, codec.version, 1, len(client_id)) + client_id
    return header + varint(0) + codec.write(codec.block.fields, request)


def framed(payload: bytes) -> bytes:
    return struct.pack(">i", len(payload)) + payload


class Connection:
    """To a loopback port. Every failure, a timeout too, is an OSError."""

    def __init__(self, port: int, timeout: float = 30) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def send(self, api: str, request: Message) -> None:
        self.socket.sendall(framed(request_bytes(api, request)))

    def receive(self, api: str) -> Message:
        data = self._read(unpack(">i", self._read(4)))
        data.read(4 if api == "ApiVersions" else 5)  # The correlation id, and no tagged fields.
        codec = Codec(f"{api}Response")
        return codec.read(codec.block.fields, data)

    def call(self, api: str, request: Message) -> Message:
        self.send(api, request)
        return self.receive(api)

    def _read(self, count: int) -> io.BytesIO:
        data = b""
        while len(data) < count:
            if not (more := self.socket.recv(count - len(data))):
                raise ConnectionResetError("the server closed the connection")
            data += more
        return io.BytesIO(data)
