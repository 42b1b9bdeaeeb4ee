"""The JSON schemas inside Kafka's jars."""

import json
import re
import zipfile
from functools import cache

from codegen.definitions import Versions
from tests.cluster.harness.programs import KAFKA_JARS, KAFKA_VERSION

# In each jar, the folder of the schemas and the package of the classes made from them.
PLACES = {
    "kafka-clients": ("common/message/", "common.message"),
    "kafka-metadata": ("common/metadata/", "common.metadata"),
    "kafka-group-coordinator": ("common/message/", "coordinator.group.generated"),
    "kafka-storage": ("message/Producer", "server.log.remote.metadata.storage.generated"),
}


@cache
def schemas():
    """By name. Each also gets the name of its Java class."""
    found = {}
    for artifact, (folder, package) in PLACES.items():
        with zipfile.ZipFile(KAFKA_JARS / f"{artifact}-{KAFKA_VERSION}.jar") as jar:
            for path in jar.namelist():
                if path.startswith(folder) and path.endswith(".json"):
                    schema = json.loads(re.sub(r"(?m)^\s*//.*$", "", jar.read(path).decode()))
                    suffix = "Data" if schema["type"] in ("request", "response") else ""
                    name = schema["name"]
                    found[name] = schema | {"class": f"org.apache.kafka.{package}.{name}{suffix}"}
    return found


def numbers(versions):
    """The set of versions in a range of ours or of Kafka's, up to a bound that none reaches."""
    if versions in (None, "none"):
        return set()
    if isinstance(versions, str):
        versions = Versions.parse(versions)
    return set(range(versions.low, min(versions.high, 99) + 1))


def members(schema, field):
    """The fields of a field's type, or None if that is a primitive."""
    common = {struct["name"]: struct["fields"] for struct in schema.get("commonStructs", [])}
    return field.get("fields", common.get(field["type"].removeprefix("[]")))
