"""The course of one run."""

from collections.abc import Iterable, Iterator

from tests.differential.defects import scram_anchors, trips_kafka
from tests.differential.moves import configs, nodes, partitions, security, topics
from tests.differential.moves.world import BROKER_IDS, World
from tests.differential.side import Call
from tests.differential.state import BROKER, GROUP, TOPIC

MOVES = nodes.MOVES | topics.MOVES | partitions.MOVES | configs.MOVES | security.MOVES


def learn_config_keys(world: World) -> None:
    """From Kafka, so that a key which we lack is tried as well."""
    while not world.state.all("topic"):
        for move in (nodes.revive, topics.create):
            for call in move(world):
                world.pair.step(call)
    for kind, name in ((TOPIC, world.any("topic")["name"]), (GROUP, "group")):
        resource = {"resource_type": kind, "resource_name": name}
        [result] = world.pair.step(Call("DescribeConfigs", {"resources": [resource]}))["results"]
        world.config_defaults[kind] = {each["name"]: each["value"] for each in result["configs"]}


def calls(world: World, moves: int, upgrade_to: int) -> Iterator[Call]:
    """What is sent between one start of the controllers and the next."""
    world.started_at = world.end
    # Only now are the fenced brokers without a session, so that new processes can take over.
    registrations = (nodes.registration(world, broker_id) for broker_id in BROKER_IDS)
    yield from (call for call in registrations if not trips_kafka(world.state, call))
    first_level = world.state.level()
    for done in range(1, moves + 1):
        yield from scram_anchors(world.state)
        [move] = world.choices(list(MOVES), list(MOVES.values()))
        yield from (call for call in move(world) if not trips_kafka(world.state, call))
        level = first_level + (upgrade_to - first_level) * done // moves
        if level > world.state.level():
            yield nodes.upgrade_to(level)
    yield from fencings(world, world.some(BROKER_IDS, 2, 4))


def fencings(world: World, broker_ids: Iterable[int]) -> Iterator[Call]:
    heartbeats = (nodes.heartbeat(world, broker_id, want_fence=True) for broker_id in broker_ids)
    yield from (call for call in heartbeats if not trips_kafka(world.state, call))


def clear_elrs(world: World) -> Iterator[Call]:
    """Only for the very end of a run: see `defects.may_clear_an_elr`."""
    yield from fencings(world, BROKER_IDS)
    setting = {"name": "min.insync.replicas", "value": "4"}
    for kind, name in ((TOPIC, world.topic_name()), (BROKER, "")):
        resource = {"resource_type": kind, "resource_name": name, "configs": [setting]}
        yield Call("IncrementalAlterConfigs", {"resources": [resource]})
