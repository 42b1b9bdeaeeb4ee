"""Writes the functions that read, write and print each struct."""

from collections.abc import Iterator

from codegen.definitions import NEWEST, Block, Field, Struct, Versions
from codegen.structs import default_value


def structs_of(blocks: list[Block]) -> Iterator[tuple[str, Struct]]:
    for block in blocks:
        yield from ((f"{block.name}::{struct.name}", struct) for struct in block.nested)
        yield block.name, block


def within(versions: Versions, version: str) -> list[str]:
    low = [f"{version} >= {versions.low}"] if versions.low > 0 else []
    return low + ([f"{version} <= {versions.high}"] if versions.high < NEWEST else [])


def present(field: Field, version: str) -> list[str]:
    """The conditions under which a field is written. A tagged one at its default is left out."""
    conditions = within(field.versions, version)
    if field.tag is not None:
        default = default_value(field) or f"decltype(value.{field.name}){{}}"
        conditions.append(f"value.{field.name} != {default}")
    return conditions


def guarded(conditions: list[str], statement: str) -> str:
    return f"  if ({' && '.join(conditions)}) {statement}" if conditions else f"  {statement}"


def split(struct: Struct) -> tuple[list[Field], list[Field]]:
    """The positional fields, and the tagged ones in the order that the wire demands."""
    tagged = [field for field in struct.fields if field.tag is not None]
    positional = [field for field in struct.fields if field.tag is None]
    return positional, sorted(tagged, key=lambda field: field.tag or 0)


def reader(name: str, struct: Struct) -> Iterator[str]:
    positional, tagged = split(struct)
    yield f"void read(Reader& in, [[maybe_unused]] {name}& value) {{"
    for field in positional:
        yield guarded(within(field.versions, "in.version()"), f"read(in, value.{field.name});")
    if tagged:
        yield "  in.tagged_fields([&](std::uint32_t tag) {"
        for field in tagged:
            conditions = [f"tag == {field.tag}", *within(field.versions, "in.version()")]
            yield "  " + guarded(conditions, f"read(in, value.{field.name});")
        yield "  });"
    else:
        yield "  in.skip_tagged_fields();"
    yield "}"


def written(field: Field) -> str:
    value = f"value.{field.name}"
    if field.type == "message":
        return f"clip({value})"
    if field.nullable and field.nullable.low > 0:
        filled = f"{value}.value_or(decltype({value})::value_type())"
        return f"out.version() >= {field.nullable.low} ? {value} : {filled}"
    return value


def writer(name: str, struct: Struct) -> Iterator[str]:
    positional, tagged = split(struct)
    yield f"void write(Writer& out, [[maybe_unused]] const {name}& value) {{"
    for field in positional:
        yield guarded(present(field, "out.version()"), f"write(out, {written(field)});")
    yield "  if (!out.flexible()) return;"
    if tagged:
        yield "  TaggedFields tagged(out);"
        for field in tagged:
            statement = f"tagged.add({field.tag}, value.{field.name});"
            yield guarded(present(field, "out.version()"), statement)
    else:
        yield "  out.unsigned_varint(0);"
    yield "}"


def printer(name: str, struct: Struct) -> Iterator[str]:
    yield f"void print(JsonPrinter& out, [[maybe_unused]] const {name}& value) {{"
    yield "  out.begin_object();"
    for field in struct.fields:
        first, *rest = field.name.split("_")
        key = (first + "".join(word.title() for word in rest)).replace("kraft", "kRaft")
        yield guarded(present(field, "out.version()"), f'out.member("{key}", value.{field.name});')
    yield "  out.end_object();"
    yield "}"


def source(stem: str, blocks: list[Block]) -> Iterator[str]:
    printable = any(block.kind in ("record", "struct") for block in blocks)
    yield f'#include "protocol/{stem}.h"'
    yield '#include "protocol/field_codecs.h"'
    if printable:
        yield '#include "protocol/json_printer.h"'
    yield "namespace keelson {"
    for name, struct in structs_of(blocks):
        yield from reader(name, struct)
        yield from writer(name, struct)
        if printable:
            yield from printer(name, struct)
    yield "}  // namespace keelson"
