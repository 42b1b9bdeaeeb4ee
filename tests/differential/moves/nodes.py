"""Brokers and controllers joining and leaving, and the features that they support."""

from collections.abc import Iterator
from dataclasses import replace

from tests.cluster.harness.wire import Message
from tests.differential.aliases import Position
from tests.differential.moves.world import BROKER_IDS, UNKNOWN_BROKER, Move, World
from tests.differential.side import CLUSTER_ID, NODE_ID, Call

FEATURES = {
    "metadata.version": (7, 33),
    "kraft.version": (0, 1),
    "transaction.version": (0, 2),
    "group.version": (0, 1),
    "eligible.leader.replicas.version": (0, 1),
    "share.version": (0, 2),
    "streams.version": (0, 1),
}
OTHER_CONTROLLERS = (2, 3)
FAR_AHEAD = 1 << 40
UPGRADE, SAFE_DOWNGRADE, UNSAFE_DOWNGRADE = 1, 2, 3


def directory(broker_id: int, number: int) -> bytes:
    return f"broker {broker_id} dir {number} ".encode()


def feature_ranges(ranges: dict[str, tuple[int, int]]) -> list[Message]:
    return [
        {"name": name, "min_supported_version": low, "max_supported_version": high}
        for name, (low, high) in ranges.items()
    ]


def odd_features(world: World) -> dict[str, tuple[int, int]]:
    """They may keep a node out, but never stand in the way of a metadata.version upgrade."""
    name = world.choice(list(FEATURES))
    others = {key: levels for key, levels in FEATURES.items() if key != name}
    narrowed = (1, 6) if name == "metadata.version" else world.choice([(0, 0), (1, 1)])
    extra = {"other.version": (world.randint(0, 1), 3)}
    return world.choice([others, others | {name: narrowed}, FEATURES | extra])


def listeners(world: World, name: str, node_id: int) -> list[Message]:
    first = {"name": name, "host": "127.0.0.1", "port": node_id, "security_protocol": 0}
    second = first | {"name": "OTHER", "security_protocol": world.randint(0, 3)}
    return world.mostly([first], [second, first], [second], [])


def registration(world: World, broker_id: int) -> Call:
    known = world.state.get(("broker", broker_id))
    own = [directory(broker_id, number) for number in range(1 + broker_id % 3)]
    incarnation_id = known["incarnation_id"] if known and world.chance(0.3) else world.randbytes(16)
    return world.direct(
        "BrokerRegistration",
        broker_id=broker_id,
        cluster_id=world.mostly(CLUSTER_ID, "another"),
        incarnation_id=incarnation_id,
        listeners=listeners(world, "PLAINTEXT", broker_id),
        features=feature_ranges(world.mostly(FEATURES, odd_features(world))),
        rack=world.choice([None, "east", "west"]),
        is_migrating_zk_broker=world.mostly(False, False, True),
        log_dirs=world.mostly(own, [], own * 2, [bytes(16)], own[:1], [directory(10, 0)]),
        previous_broker_epoch=known["broker_epoch"] if known and world.chance(0.5) else -1,
    )


def heartbeat(world: World, broker_id: int | None = None, **wishes: object) -> Call:
    sender = world.sender(broker_id)
    # What a restarted controller makes of an older offset depends on the snapshot that it loaded.
    recent = range(max(world.started_at, world.end - 6), world.end)
    offsets = [-1, *map(Position, recent)]
    offset = world.choice(offsets) if world.chance(0.25) else FAR_AHEAD
    return world.direct("BrokerHeartbeat", **sender, current_metadata_offset=offset, **wishes)


def register(world: World) -> Iterator[Call]:
    yield registration(world, world.choice(BROKER_IDS))


def revive(world: World) -> Iterator[Call]:
    """Keeps enough brokers in service for the other moves to have something to act on."""
    for broker_id in world.some(BROKER_IDS, 2, 5):
        broker = world.state.get(("broker", broker_id))
        if broker and broker["in_controlled_shutdown"] and broker["fenced"]:
            # Its session outlasts the test, and would keep a new process out.
            yield world.forwarded("UnregisterBroker", broker_id=broker_id)
        if ("broker", broker_id) not in world.state:
            yield registration(world, broker_id)
        if world.state.get(("broker", broker_id), {}).get("fenced"):
            yield heartbeat(world, broker_id)


def beat(world: World) -> Iterator[Call]:
    yield heartbeat(world, want_fence=world.chance(0.6), want_shut_down=world.chance(0.1))


def shut_down(world: World) -> Iterator[Call]:
    leaving = world.choice(BROKER_IDS)
    yield heartbeat(world, leaving, want_shut_down=True)
    for broker_id in world.some(BROKER_IDS, 3, 6):
        yield heartbeat(world, broker_id, want_shut_down=broker_id == leaving)
    yield heartbeat(world, leaving, want_shut_down=world.mostly(True, False))


def report_directories(world: World) -> Iterator[Call]:
    broker_id = world.choice(BROKER_IDS)
    named = [directory(broker_id, number) for number in range(3)]
    if world.chance(0.6):
        yield heartbeat(world, broker_id, cordoned_log_dirs=world.some(named, 0, 2))
    else:
        offline = world.some(named[1:], 1, 1)
        yield heartbeat(world, broker_id, offline_log_dirs=offline, want_fence=world.chance(0.3))


def unregister(world: World) -> Iterator[Call]:
    yield world.forwarded("UnregisterBroker", broker_id=world.choice([*BROKER_IDS, UNKNOWN_BROKER]))


def allocate_producer_ids(world: World) -> Iterator[Call]:
    yield world.forwarded("AllocateProducerIds", **world.sender())


def register_controller(world: World) -> Iterator[Call]:
    node_id = world.choice(OTHER_CONTROLLERS)
    yield world.direct(
        "ControllerRegistration",
        controller_id=node_id,
        incarnation_id=world.randbytes(16),
        zk_migration_ready=world.chance(0.2),
        listeners=listeners(world, "CONTROLLER", node_id),
        features=feature_ranges(FEATURES | world.mostly({}, {"share.version": (0, 1)})),
    )


def unregister_controller(world: World) -> Iterator[Call]:
    node_id = world.choice([NODE_ID, *OTHER_CONTROLLERS * 2])
    yield world.forwarded("UnregisterController", controller_id=node_id)


def update_features(world: World) -> Iterator[Call]:
    def update(name: str) -> Message:
        current = world.state.level(name)
        if name == "metadata.version":  # It is raised by the run, at a steady pace.
            level = world.choice([current, current - 1, current - 2, 6, 40])
        else:
            level = world.mostly(world.randint(*FEATURES.get(name, (0, 1))), -1, 3)
        fitting = UPGRADE if level >= current else world.choice([SAFE_DOWNGRADE, UNSAFE_DOWNGRADE])
        return {
            "feature": name,
            "max_version_level": level,
            "allow_downgrade": level < current,
            "upgrade_type": world.mostly(fitting, 0, UPGRADE, SAFE_DOWNGRADE, 9),
        }

    names = world.some([*FEATURES, "eligible.leader.replicas.version", "other.version"], 1, 2)
    updates = [update(name) for name in dict.fromkeys(names)]
    yield world.forwarded(
        "UpdateFeatures", feature_updates=updates, validate_only=world.chance(0.15)
    )


def upgrade_to(level: int) -> Call:
    update = {"feature": "metadata.version", "max_version_level": level, "upgrade_type": UPGRADE}
    return Call("UpdateFeatures", {"feature_updates": [update]}, 2)


def describe_cluster(world: World) -> Iterator[Call]:
    yield world.direct(
        "DescribeCluster",
        include_cluster_authorized_operations=world.chance(0.5),
        endpoint_type=world.choice([2, 2, 2, 1, 3]),
        include_fenced_brokers=world.chance(0.5),
    )


def ask_versions(world: World) -> Iterator[Call]:
    name = world.choice(["a-client", "a-client", "a client", ""])
    identity: Message = world.choice(
        [{}, {}, {"node_id": 7}, {"node_id": 7, "cluster_id": "another"}]
    )
    yield world.direct(
        "ApiVersions", client_software_name=name, client_software_version="1.0", **identity
    )


def fetch_by_name(world: World) -> Iterator[Call]:
    """These versions are offered, though they have no way to name the metadata log."""
    topics = [{"topic": "__cluster_metadata", "partitions": [{"partition": 0}]}]
    yield Call("Fetch", {"replica_id": -1, "topics": topics}, world.randint(4, 12))


def forward_what_must_come_direct(world: World) -> Iterator[Call]:
    move = world.choice([register, register_controller, beat, describe_cluster])
    yield replace(next(move(world)), user="admin")


MOVES: dict[Move, int] = {
    register: 5,
    revive: 10,
    beat: 10,
    shut_down: 2,
    report_directories: 4,
    unregister: 1,
    allocate_producer_ids: 2,
    register_controller: 2,
    unregister_controller: 2,
    update_features: 4,
    describe_cluster: 1,
    ask_versions: 1,
    fetch_by_name: 1,
    forward_what_must_come_direct: 1,
}
