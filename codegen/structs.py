"""Writes the header: one plain struct per block."""

from collections.abc import Iterator

from codegen.definitions import PRIMITIVES, Block, Field, Struct


def value_type(field: Field) -> str:
    """The C++ type of the field when it is not null."""
    primitive = PRIMITIVES.get(field.type)
    if field.array and primitive and primitive.array:
        return primitive.array
    element = primitive.cpp if primitive else field.type
    return f"std::vector<{element}>" if field.array else element


def default_value(field: Field) -> str:
    """An expression for the field's default, or nothing where `{}` gives it."""
    if field.default is None:
        return ""
    if field.default == "empty":
        return f"{value_type(field)}()"
    primitive = PRIMITIVES[field.type]
    number = field.default
    if number in ("min", "max"):
        number = f"std::numeric_limits<std::{primitive.wire}_t>::{number}()"
    return f"{primitive.cpp}({number})" if primitive.wrapped else number


def members(struct: Struct) -> Iterator[str]:
    for field in struct.fields:
        cpp = f"std::optional<{value_type(field)}>" if field.nullable else value_type(field)
        default = default_value(field)
        yield f"{cpp} {field.name} = {default};" if default else f"{cpp} {field.name}{{}};"
    yield f"bool operator==(const {struct.name}&) const = default;"


def declare(block: Block) -> Iterator[str]:
    response = block.name.removesuffix("Request") + "Response"
    if block.kind == "request":
        yield f"struct {response};"
    yield f"struct {block.name} {{"
    if block.kind != "struct":
        versions = f"{{{block.versions.low}, {block.versions.high}}}"
        facts = f'"{block.name}", {block.id}, {versions}, {block.flexible.low}'
        yield f"  static constexpr Schema schema{{{facts}}};"
    if block.kind == "request":
        yield f"  using Response = {response};"
    for struct in block.nested:
        yield f"  struct {struct.name} {{"
        yield from (f"    {line}" for line in members(struct))
        yield "  };"
    yield from (f"  {line}" for line in members(block))
    yield "};"
    yield f"void read(Reader& in, {block.name}& value);"
    yield f"void write(Writer& out, const {block.name}& value);"
    if block.kind in ("record", "struct"):
        yield f"void print(JsonPrinter& out, const {block.name}& value);"
    yield ""


def header(stem: str, blocks: list[Block]) -> Iterator[str]:
    yield "#pragma once"
    yield f'#include "protocol/{"schema" if stem == "common" else "common"}.h"'
    yield "namespace keelson {"
    for block in blocks:
        yield from declare(block)
    if names := [block.name for block in blocks if block.kind != "struct"]:
        yield f"using {stem.title().replace('_', '')} = TypeList<{', '.join(names)}>;"
    yield "}  // namespace keelson"
