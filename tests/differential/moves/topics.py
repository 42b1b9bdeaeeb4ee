"""Creating, growing and deleting topics."""

import itertools
from collections.abc import Iterator

from tests.cluster.harness.wire import Message
from tests.differential.comparing import PLACED
from tests.differential.moves.configs import topic_settings
from tests.differential.moves.world import UNKNOWN_BROKER, UNKNOWN_ID, Move, World
from tests.differential.side import Call

NAMES = ("a", "b", "c", "d.e", "d_e", "f-" + "g" * 247)
BAD_NAMES = ("", ".", "..", "no/name", "é", "h" * 250, "__cluster_metadata")


def replicas(world: World, count: int) -> list[int]:
    registered = [broker["broker_id"] for broker in world.state.all("broker")]
    chosen = world.some(registered, count, count)
    return world.mostly(chosen, [], chosen[1:], chosen + chosen[:1], [UNKNOWN_BROKER, *chosen[1:]])


def usable(world: World, name: str) -> str:
    """Or a similar one: see `defects.without_configs_of`."""
    similar = (f"{name[:245]}{number}" for number in itertools.count(1000))
    spoiled = world.pair.kafka.deleted_with_configs
    return next(each for each in itertools.chain([name], similar) if each not in spoiled)


def create(world: World) -> Iterator[Call]:
    def topic(name: str) -> Message:
        factor = world.choice([1, 2, 3, 3, 4])
        indexes = world.mostly(list(range(world.randint(1, 3))), [1], [0, 2], [1, 0], [-1, 0])
        return {
            "name": world.mostly(usable(world, name), *BAD_NAMES),
            "num_partitions": world.mostly(-1, -1, 1),
            "replication_factor": world.mostly(-1, -1, factor),
            "assignments": [
                {"partition_index": index, "broker_ids": replicas(world, factor)}
                for index in indexes
            ],
            "configs": topic_settings(world),
        }

    topics = world.with_repeats([topic(name) for name in world.some(NAMES, 1, 2)])
    yield world.forwarded("CreateTopics", topics=topics, validate_only=world.chance(0.1))


def grow(world: World) -> Iterator[Call]:
    def growth() -> Message:
        name = world.topic_name()
        partitions = world.state.partitions_of(name)
        factor = len(partitions[0]["replicas"]) if partitions else 1
        added = world.randint(1, 2)
        return {
            "name": name,
            "count": len(partitions) + world.mostly(added, 0, -1, added + 1, 20_000),
            "assignments": [{"broker_ids": replicas(world, factor)} for _ in range(added)],
        }

    topics = world.several(growth)
    yield world.forwarded(
        "CreatePartitions", topics=topics, timeout_ms=60_000, validate_only=world.chance(0.3)
    )


def delete(world: World) -> Iterator[Call]:
    def target() -> Message:
        topic = world.any("topic") or {"name": "absent", "topic_id": UNKNOWN_ID}
        by_name, by_id = {"name": world.topic_name()}, {"topic_id": topic["topic_id"]}
        odd: list[Message] = [{}, by_name | by_id, {"topic_id": UNKNOWN_ID}]
        return world.choice([by_name, by_id, by_name, by_id, world.choice(odd)])

    topics = [target() for _ in range(world.choice([1, 1, 1, 2]))]
    names = [topic.get("name", "absent") for topic in topics]
    yield world.forwarded("DeleteTopics", topics=topics, topic_names=names, timeout_ms=60_000)


def place(world: World) -> Iterator[Call]:
    """The topic goes again at once, since no later step could agree on it."""
    topic = {
        "name": PLACED,
        "num_partitions": world.mostly(world.choice([-1, 1, 7]), 0, -2, 10_001),
        "replication_factor": world.mostly(world.choice([-1, 1, 2, 3, 4, 5]), 0, -2),
    }
    yield world.forwarded("CreateTopics", topics=[topic])
    growth = {"name": PLACED, "count": world.randint(1, 9)}
    yield world.forwarded("CreatePartitions", topics=[growth], timeout_ms=60_000)
    yield Call("DeleteTopics", {"topics": [{"name": PLACED}], "timeout_ms": 60_000})


MOVES: dict[Move, int] = {create: 12, grow: 3, delete: 3, place: 2}
