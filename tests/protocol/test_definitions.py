"""Our definitions say exactly what Kafka's schemas say."""

import pytest

from codegen.definitions import PRIMITIVES
from tests.cluster.harness.wire import BLOCKS, fields_of
from tests.protocol.kafka_schemas import members, numbers, schemas

MESSAGES = [block for block in BLOCKS.values() if block.kind != "struct"]
INT_BITS = {"int8": 8, "int16": 16, "uint16": 16, "int32": 32, "int64": 64}


def our_default(field, wire):
    if field.default is None and field.nullable:
        return None
    if field.default in (None, "empty"):
        return "zero"
    if field.default in ("min", "max"):
        limit = 1 << (INT_BITS[wire] - 1)
        return -limit if field.default == "min" else limit - 1
    return True if field.default == "true" else int(field.default) or "zero"


def kafka_default(field):
    default = str(field.get("default", "")).lower()
    # Java starts a `records` field as null whatever the schema says.
    if default == "null" or (field["type"] == "records" and "nullableVersions" in field):
        return None
    if default in ("", "false"):
        return "zero"
    return True if default == "true" else int(default, 0) or "zero"


def describe_ours(block, fields, enclosing):
    for field in fields:
        versions = enclosing & numbers(field.versions)
        primitive = PRIMITIVES.get(field.type)
        wire = primitive.wire if primitive else None
        yield {
            "name": field.name.replace("_", ""),
            "array": field.array,
            "versions": versions,
            "nullable": versions & numbers(field.nullable),
            "tag": field.tag,
            "tagged": versions if field.tag is not None else set(),
            "default": our_default(field, wire),
            "type": wire or list(describe_ours(block, fields_of(block, field), versions)),
        }


def describe_kafkas(schema, fields, enclosing):
    for field in fields:
        versions = enclosing & numbers(field["versions"])
        if not versions:
            continue
        assert "flexibleVersions" not in field, "our generator has no such override"
        inner = members(schema, field)
        yield {
            "name": field["name"].lower(),
            "array": field["type"].startswith("[]"),
            "versions": versions,
            "nullable": versions & numbers(field.get("nullableVersions")),
            "tag": int(field["tag"]) if "tag" in field else None,
            "tagged": versions & numbers(field.get("taggedVersions")),
            "default": kafka_default(field),
            "type": field["type"].removeprefix("[]")
            if inner is None
            else list(describe_kafkas(schema, inner, versions)),
        }


@pytest.mark.parametrize("block", MESSAGES, ids=lambda block: block.name)
def test_definition_matches_kafkas_schema(block):
    schema = schemas()[block.name]
    versions = numbers(block.versions)
    assert versions == numbers(schema["validVersions"])
    assert versions & numbers(block.flexible) == versions & numbers(schema["flexibleVersions"])
    if schema["type"].startswith("coordinator"):
        assert block.id == schema["apiKey"]
    elif schema["type"] != "data":  # The ids of control records are checked in their batches.
        assert block.kind == schema["type"].replace("metadata", "record")
        assert block.id == schema["apiKey"]
    ours = list(describe_ours(block, block.fields, versions))
    assert ours == list(describe_kafkas(schema, schema["fields"], versions))


def test_no_metadata_record_is_missing():
    records = {name for name, schema in schemas().items() if schema["type"] == "metadata"}
    assert "TopicRecord" in records
    assert records - BLOCKS.keys() == set()
