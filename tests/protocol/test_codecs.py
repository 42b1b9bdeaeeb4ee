"""Our codecs against bytes, JSON and tables that Kafka's classes produced."""

import base64
import json
import random
import subprocess
from pathlib import Path

import pytest

from tests.cluster.harness.programs import BUILD, java_command
from tests.cluster.harness.wire import BLOCKS
from tests.protocol.kafka_schemas import members, numbers, schemas

KAFKA = java_command(str(Path(__file__).with_name("KafkaCodecs.java")))
KEELSON = [BUILD / "codec_echo"]
SAMPLES_PER_VERSION = 12
RECORDS = [block for block in BLOCKS.values() if block.kind == "record"]


def answers(command, lines=()):
    text = "".join(f"{line}\n" for line in lines)
    result = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", timeout=300)
    assert result.returncode == 0, result.stderr
    return result.stdout.removesuffix("\n").split("\n")


def random_primitive(rng, kind):
    # 127 and 128 lie on either side of the first length that needs a two-byte varint.
    length = rng.choice([0, 1, 3, 9, 9, 126, 127, 128])
    match kind:
        case "bool":
            return rng.random() < 0.5
        case "uint16":
            return rng.choice([0, 65535, rng.randrange(65536)])
        case "uint32":
            return rng.choice([0, 2**32 - 1, rng.randrange(2**32)])
        case "float64":
            return float(f"{rng.randint(-9999, 9999)}e{rng.randint(-9, 11)}")
        case "string":
            return "".join(rng.choices('abcXYZ09 -_./"\\\n\t\x1f\x7fé日😀', k=length))
        case "bytes" | "records":
            return base64.b64encode(rng.randbytes(length)).decode()
        case "uuid":
            return base64.urlsafe_b64encode(rng.randbytes(16)).decode().rstrip("=")
    limit = 1 << (int(kind.removeprefix("int")) - 1)
    return rng.choice([-limit, -2, -1, 0, 1, limit - 1, rng.randrange(-limit, limit)])


def random_struct(rng, schema, fields, version):
    def element(field):
        if (inner := members(schema, field)) is not None:
            return random_struct(rng, schema, inner, version)
        return random_primitive(rng, field["type"].removeprefix("[]"))

    struct = {}
    for field in fields:
        if version not in numbers(field["versions"]) or ("tag" in field and rng.random() < 0.3):
            continue
        key = field["name"][0].lower() + field["name"][1:]
        if version in numbers(field.get("nullableVersions")) and rng.random() < 0.3:
            struct[key] = None
        elif field["type"].startswith("[]"):
            struct[key] = [element(field) for _ in range(rng.choice([0, 1, 2, 3]))]
        else:
            struct[key] = element(field)
    return struct


def sample(rng, block, version):
    schema = schemas()[block.name]
    return {
        "name": block.name,
        "class": schema["class"],
        "version": version,
        "printed": block.kind == "record",
        "value": random_struct(rng, schema, schema["fields"], version),
    }


def batch(rng, records, control):
    return {
        "name": "batch",
        "version": 0,
        "offset": rng.randrange(1 << 40),
        "time": rng.randrange(1 << 41),
        "epoch": rng.randrange(1 << 31),
        "control": control,
        "records": records,
    }


def assert_echoed(jobs):
    expected = answers(KAFKA, map(json.dumps, jobs))
    questions = [
        f"{job['name']} {job['version']} {answer.partition(' ')[0]}"
        for job, answer in zip(jobs, expected, strict=True)
    ]
    for job, ours, kafkas in zip(jobs, answers(KEELSON, questions), expected, strict=True):
        assert ours == kafkas, f"{job['name']} v{job['version']}"


def test_every_version_of_every_message_survives_a_round_trip():
    rng = random.Random(1)
    assert_echoed(
        [
            sample(rng, block, version)
            for block in BLOCKS.values()
            if block.kind != "struct"
            for version in sorted(numbers(block.versions)) * SAMPLES_PER_VERSION
        ]
    )


def test_batches_are_read_and_built_as_kafka_builds_them():
    rng = random.Random(2)
    metadata = [block for block in RECORDS if schemas()[block.name]["type"] == "metadata"]
    jobs = []
    for count in (1, 2, 63, 64, 65, 300):
        blocks = rng.choices(metadata, k=count)
        records = [sample(rng, b, rng.randint(b.versions.low, b.versions.high)) for b in blocks]
        jobs.append(batch(rng, records, control=False))
    for block in RECORDS:
        if block not in metadata:
            jobs += [batch(rng, [sample(rng, block, 0)], control=True) for _ in range(5)]
    assert_echoed(jobs)


@pytest.fixture(scope="module")
def tables():
    return answers([*KEELSON, "tables"]), answers([*KAFKA, "tables"])


@pytest.mark.parametrize("table", ["error", "metadata.version", "feature"])
def test_table_matches_kafkas(tables, table):
    ours, kafkas = ([line for line in side if line.startswith(table)] for side in tables)
    assert kafkas
    assert ours == kafkas
