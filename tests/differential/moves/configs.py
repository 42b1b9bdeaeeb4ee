"""Dynamic configs of every type of resource, and client quotas."""

import math
from collections.abc import Iterator

from tests.cluster.harness.wire import Message
from tests.differential.moves.world import BROKER_IDS, UNKNOWN_BROKER, USERS, Move, World
from tests.differential.side import NODE_ID, Call
from tests.differential.state import BROKER, BROKER_LOGGER, CLIENT_METRICS, GROUP, TOPIC

SET, DELETE, APPEND, SUBTRACT = range(4)

# Those that elections depend on.
DECISIVE = {
    "min.insync.replicas": ["1", "2", "2", "3"],
    "unclean.leader.election.enable": ["true", "false"],
}
THROTTLED = ["*", "*,", "0:10", "0:10,1:11", " 0:10 , 1:11", "0:10,0:10", "0", "*,0:10", ""]
LIKELY = {
    TOPIC: {
        "cleanup.policy": ["compact", "delete", "compact,delete", "delete,delete", "", "a,"],
        "leader.replication.throttled.replicas": THROTTLED,
        "min.cleanable.dirty.ratio": ["0.25", "+0.5", "0.5d", ".5f", "5e-1", "1.5", "1"],
        "compression.type": ["zstd", "ZSTD", " lz4 ", "none"],
        "retention.ms": ["-1", "1000", "+1000", "-2"],
        "local.retention.ms": ["-1", "500", "5000"],
        "min.compaction.lag.ms": ["10", "1000"],
        "max.compaction.lag.ms": ["100"],
        "remote.storage.enable": ["true", "false"],
    },
    BROKER: {
        "log.retention.ms": ["60000", "-1"],
        "log.cleanup.policy": ["compact", "delete"],
        "message.max.bytes": ["2000000"],
        "leader.replication.throttled.rate": ["1000"],
        "cordoned.log.dirs": ["", "/one", "/one,/two", "*"],
        "listener.name.a.ssl.key.password": ["hidden"],
        "a.plugin.setting": ["1"],
    },
    CLIENT_METRICS: {
        "metrics": ["*", "org.apache.kafka.", "a,b", "a,a", ""],
        "interval.ms": ["100", "99", "3600000", "3600001", "soon"],
        "match": [
            "client_id=a.*",
            "client_id=a,client_software_name=b",
            "who=a",
            "client_id=(",
            "client_id=a,client_id=a",
        ],
    },
    GROUP: {
        "consumer.session.timeout.ms": ["45000", "50000", "60001"],
        "consumer.heartbeat.interval.ms": ["5000", "15000", "4999"],
        "share.auto.offset.reset": ["earliest", "by_duration:PT1H", "by_duration:1h", "none"],
        "share.isolation.level": ["read_committed", "READ_COMMITTED"],
    },
}
ANY_VALUE = (
    *("-3", "-2", "-1", "0", "1", "2", "3", "4", "10", "23", "1048576", " 60000 ", "1.0", "0x10"),
    *("2147483647", "2147483648", "9223372036854775807", "9223372036854775808"),
    *("true", "FALSE", "", "word"),
)


def setting(world: World, resource_type: int) -> Message:
    defaults = world.config_defaults.get(resource_type)
    if defaults and world.chance(0.35):
        name = world.choice(list(defaults))
        default = defaults[name] or ""
        near = [str(int(default) * n // 2) for n in (1, 3, 8)] if default.isdigit() else []
        return {"name": name, "value": world.choice([default, *near, *world.some(ANY_VALUE, 3)])}
    is_decisive = resource_type in (TOPIC, BROKER) and world.chance(0.4)
    likely = DECISIVE if is_decisive else LIKELY.get(resource_type, DECISIVE)
    name = world.choice(list(likely))
    value = world.mostly(world.choice(likely[name]), None)
    return {"name": world.mostly(name, "no.such.key"), "value": value}


def topic_settings(world: World) -> list[Message]:
    """For a new topic, which they should seldom keep from being created."""
    names = world.some(list(DECISIVE), 0, 2)
    usual = [{"name": name, "value": world.choice(DECISIVE[name])} for name in names]
    return usual + [setting(world, TOPIC)] * world.chance(0.2)


def resource(world: World) -> Message:
    broker = str(world.choice([NODE_ID, *BROKER_IDS]))
    kind, name = world.choice(
        [
            *[(TOPIC, world.topic_name())] * 4,
            (BROKER, ""),
            (BROKER, world.mostly(broker, str(UNKNOWN_BROKER), "-1", "one", "010", "+10")),
            (CLIENT_METRICS, world.mostly("subscription", "")),
            *[(GROUP, world.mostly("group", ""))] * 2,
        ]
    )
    kind, name = world.mostly((kind, name), (BROKER_LOGGER, "2"), (0, name), (3, name))
    return {"resource_type": kind, "resource_name": name}


def alter_incrementally(world: World) -> Iterator[Call]:
    def operation(resource_type: int) -> Message:
        config = setting(world, resource_type)
        is_list = config["name"].endswith(("policy", "throttled.replicas", "dirs", "metrics"))
        usual = world.choice([SET, DELETE, APPEND, SUBTRACT] if is_list else [SET] * 4 + [DELETE])
        chosen = SET if config["value"] is None else world.mostly(usual, APPEND, SUBTRACT)
        return config | {"config_operation": chosen}

    def change() -> Message:
        target = resource(world)
        return target | {"configs": world.several(lambda: operation(target["resource_type"]))}

    yield world.forwarded(
        "IncrementalAlterConfigs", resources=world.several(change), validate_only=world.chance(0.1)
    )


def alter(world: World) -> Iterator[Call]:
    def change() -> Message:
        target = resource(world)
        return target | {"configs": world.several(lambda: setting(world, target["resource_type"]))}

    yield world.forwarded(
        "AlterConfigs", resources=world.several(change), validate_only=world.chance(0.1)
    )


def describe(world: World) -> Iterator[Call]:
    def question() -> Message:
        target = resource(world)
        keys = [setting(world, target["resource_type"])["name"] for _ in range(3)]
        # The rest of a node's own settings are those of a JVM, or name its ports and paths.
        is_node = target["resource_type"] == BROKER and target["resource_name"] != ""
        return target | {"configuration_keys": keys if is_node else world.choice([keys, None, []])}

    resources = world.with_repeats(world.several(question))
    is_about_the_node = any(each["resource_name"] == str(NODE_ID) for each in resources)
    yield world.direct(
        "DescribeConfigs",
        resources=resources,
        include_synonyms=world.chance(0.5) and not is_about_the_node,
        include_documentation=world.chance(0.2),
    )


def alter_quotas(world: World) -> Iterator[Call]:
    def part(entity_type: str, *names: str) -> Message:
        name = world.mostly(world.choice([None, *names]), "")
        return {"entity_type": entity_type, "entity_name": name}

    def entry() -> Message:
        user, client, ip = part("user", *USERS), part("client-id", "app"), part("ip", "127.0.0.9")
        usual = world.choice([[user], [client], [user, client], [client, user], [ip]])
        entity = world.mostly(usual, [], [user, user], [user, ip], [part("group", "a")])
        keys = ["producer_byte_rate", "request_percentage", "controller_mutation_rate"]
        keys = ["connection_creation_rate"] if ip in entity else keys
        return {"entity": entity, "ops": world.with_repeats([op(k) for k in world.some(keys)])}

    def op(key: str) -> Message:
        # Too high to slow the test down.
        value = world.mostly(world.choice([1e8, 2e8]), 0, -1, 1e8 + 0.5, 3e9, 1e19, math.inf)
        key = world.mostly(key, "consumer_byte_rate", "connection_creation_rate", "other_rate")
        return {"key": key, "value": value, "remove": world.chance(0.3)}

    yield world.forwarded(
        "AlterClientQuotas", entries=world.several(entry), validate_only=world.chance(0.1)
    )


MOVES: dict[Move, int] = {alter_incrementally: 16, alter: 4, describe: 5, alter_quotas: 5}
