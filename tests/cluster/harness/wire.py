"""A small client for raw requests. Messages are dicts, laid out by our .def files."""

import io
import socket
import ssl
import struct
from typing import Any, Self

from codegen.definitions import PRIMITIVES, Block, Field, Versions, parse
from tests.cluster.harness.programs import ROOT

Message = dict[str, Any]
# What a connection raises once the server has closed it. OSError would admit a timeout too.
CLOSED = (ConnectionError, ssl.SSLError)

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


def has_marker(field: Field) -> bool:
    """Whether a byte in front of the struct tells it from null. An array's elements have none."""
    return bool(field.nullable) and not field.array


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def read_varint(data: io.BytesIO) -> int:
    byte = data.read(1)[0]
    return byte if byte < 0x80 else byte & 0x7F | read_varint(data) << 7


def unpack(layout: str, data: io.BytesIO) -> Any:
    return struct.unpack(layout, data.read(struct.calcsize(layout)))[0]


def default_of(field: Field) -> Any:
    """What a field means when a message leaves it out."""
    wire = PRIMITIVES[field.type].wire if field.type in PRIMITIVES else None
    if field.nullable and field.default != "empty":
        return None
    if field.array or wire not in FORMATS:
        return [] if field.array else {"string": "", None: {}}.get(wire, b"")
    if wire == "uuid":
        return bytes(16)
    limit = 1 << 8 * struct.calcsize(FORMATS[wire]) - 1
    named = {None: 0, "true": True, "min": -limit, "max": limit - 1}
    return named[field.default] if field.default in named else int(str(field.default))


class Codec:
    """One message at one version, by default its newest.

    A field that is left out is written as null if it can be, else as its default. One that is
    absent from what is read gets its default.
    """

    def __init__(self, name: str, version: int | None = None) -> None:
        self.block = BLOCKS[name]
        self.version = self.block.versions.high if version is None else version
        self.flexible = includes(self.block.flexible, self.version)

    def encode(self, value: Message) -> bytes:
        return self._write(self.block.fields, value)

    def decode(self, data: io.BytesIO) -> Message:
        return self._read(self.block.fields, data)

    def _write(self, fields: list[Field], value: Message) -> bytes:
        if unknown := value.keys() - {field.name for field in fields}:
            raise KeyError(f"{self.block.name} has no field {unknown.pop()}")
        positional, tagged = b"", []
        for field in fields:
            if not includes(field.versions, self.version):
                continue
            if field.tag is None:
                given = value.get(field.name, None if field.nullable else default_of(field))
                positional += self._write_field(field, given, field.array)
            elif field.name in value:
                body = self._write_field(field, value[field.name], field.array)
                tagged.append(varint(field.tag) + varint(len(body)) + body)
        if not self.flexible:
            return positional
        return positional + varint(len(tagged)) + b"".join(sorted(tagged))

    def _read(self, fields: list[Field], data: io.BytesIO) -> Message:
        present = [field for field in fields if includes(field.versions, self.version)]
        value = {f.name: self._read_field(f, data, f.array) for f in present if f.tag is None}
        for _ in range(read_varint(data) if self.flexible else 0):
            tag, body = read_varint(data), io.BytesIO(data.read(read_varint(data)))
            value |= {f.name: self._read_field(f, body, f.array) for f in present if f.tag == tag}
        return {f.name: value[f.name] if f.name in value else default_of(f) for f in fields}

    def _write_field(self, field: Field, value: Any, array: bool) -> bytes:
        wire = PRIMITIVES[field.type].wire if field.type in PRIMITIVES else None
        if not array and wire is None:
            if value is None:
                return b"\xff"
            return b"\x01" * has_marker(field) + self._write(fields_of(self.block, field), value)
        if not array and wire in FORMATS:
            return struct.pack(FORMATS[wire], value)
        value = value.encode() if isinstance(value, str) else value
        length = -1 if value is None else len(value)
        layout = ">h" if wire == "string" and not array else ">i"
        prefix = varint(length + 1) if self.flexible else struct.pack(layout, length)
        if array and value:
            return prefix + b"".join(self._write_field(field, each, False) for each in value)
        return prefix + (value or b"")

    def _read_field(self, field: Field, data: io.BytesIO, array: bool) -> Any:
        wire = PRIMITIVES[field.type].wire if field.type in PRIMITIVES else None
        if not array and wire is None:
            is_null = has_marker(field) and unpack(">b", data) < 0
            return None if is_null else self._read(fields_of(self.block, field), data)
        if not array and wire in FORMATS:
            return unpack(FORMATS[wire], data)
        layout = ">h" if wire == "string" and not array else ">i"
        length = read_varint(data) - 1 if self.flexible else unpack(layout, data)
        if length < 0:
            return None
        if array:
            return [self._read_field(field, data, False) for _ in range(length)]
        return data.read(length).decode() if wire == "string" else data.read(length)


def request_bytes(api: str, request: Message, version: int | None = None) -> bytes:
    """The header and the body, without the length in front."""
    codec = Codec(f"{api}Request", version)
    client_id = b"harness"
    header = struct.pack(">hhih", codec.block.id, codec.version, 1, len(client_id)) + client_id
    return header + (varint(0) if codec.flexible else b"") + codec.encode(request)


def read_response(api: str, data: io.BytesIO, version: int | None = None) -> Message:
    codec = Codec(f"{api}Response", version)
    # The correlation id, and no tagged fields.
    data.read(5 if codec.flexible and api != "ApiVersions" else 4)
    return codec.decode(data)


def envelope(inner: bytes, user: str, by_token: bool = False) -> Message:
    """What a broker sends on behalf of a client on its own host."""
    principal = {"type": "User", "name": user, "token_authenticated": by_token}
    return {
        "request_data": inner,
        "request_principal": bytes(2) + Codec("DefaultPrincipalData").encode(principal),
        "client_host_address": socket.inet_aton("127.0.0.1"),
    }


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

    def send(self, api: str, request: Message, version: int | None = None) -> None:
        self.socket.sendall(framed(request_bytes(api, request, version)))

    def receive(self, api: str, version: int | None = None) -> Message:
        return read_response(api, self._read(unpack(">i", self._read(4))), version)

    def call(self, api: str, request: Message, version: int | None = None) -> Message:
        self.send(api, request, version)
        return self.receive(api, version)

    def _read(self, count: int) -> io.BytesIO:
        data = b""
        while len(data) < count:
            if not (more := self.socket.recv(count - len(data))):
                raise ConnectionResetError("the server closed the connection")
            data += more
        return io.BytesIO(data)
