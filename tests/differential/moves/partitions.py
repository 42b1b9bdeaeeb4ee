"""ISRs, elections, reassignments and the directories of replicas."""

from collections.abc import Iterator

from tests.cluster.harness.wire import Message
from tests.differential.moves.nodes import directory
from tests.differential.moves.topics import replicas
from tests.differential.moves.world import UNKNOWN_BROKER, UNKNOWN_ID, Move, World
from tests.differential.side import Call
from tests.differential.state import LOST, UNASSIGNED


def index_of(world: World, partition: Message) -> int:
    return int(world.mostly(partition["partition_id"], -1, 77))


def is_moving(partition: Message) -> bool:
    return bool(partition["adding_replicas"] or partition["removing_replicas"])


def proposal(world: World, partition: Message) -> Message:
    leader = partition["leader"]
    followers = [replica for replica in partition["replicas"] if replica != leader]
    serving = [f for f in followers if not world.state.get(("broker", f), {}).get("fenced", True)]
    isr = [leader, *world.some(world.mostly(serving, followers), 0, 5)]
    world.shuffle(isr)
    isr = world.mostly(isr, [], followers, isr + isr[:1], [*isr, UNKNOWN_BROKER])

    def member(broker_id: int) -> Message:
        epoch = world.state.get(("broker", broker_id), {}).get("broker_epoch", -1)
        return {"broker_id": broker_id, "broker_epoch": world.mostly(epoch, -1, -1, 1)}

    recovery = world.choice([0, 0, partition["leader_recovery_state"]])
    return {
        "partition_index": index_of(world, partition),
        "leader_epoch": partition["leader_epoch"] + world.mostly(0, -1, 1),
        "partition_epoch": partition["partition_epoch"] + world.mostly(0, -1, 1),
        "new_isr": isr,
        "new_isr_with_epochs": [member(broker_id) for broker_id in isr],
        "leader_recovery_state": world.mostly(recovery, 1),
    }


def alter_isrs(world: World) -> Iterator[Call]:
    partitions = world.state.all("partition")
    if not partitions:
        return
    leader = world.choice(partitions)["leader"]
    led = [each for each in partitions if each["leader"] == leader]
    topics = [
        {
            "topic_id": world.mostly(each["topic_id"], each["topic_id"], UNKNOWN_ID),
            "partitions": [proposal(world, each)],
        }
        for each in world.some(world.mostly(led, partitions))
    ]
    yield world.direct("AlterPartition", **world.sender(leader), topics=topics)


def named_partitions(world: World) -> dict[str, list[int]]:
    named: dict[str, list[int]] = {}
    for partition in world.some(world.state.all("partition"), 1, 4):
        name = world.mostly(world.name_of(partition), "absent")
        named.setdefault(name, []).append(index_of(world, partition))
    return named


def elect(world: World) -> Iterator[Call]:
    topics = [
        {"topic": name, "partitions": world.with_repeats(indexes)}
        for name, indexes in named_partitions(world).items()
    ]
    yield world.forwarded(
        "ElectLeaders",
        election_type=world.mostly(world.randint(0, 1), 2),
        topic_partitions=world.choice([topics, topics, None]),
    )


def reassign(world: World) -> Iterator[Call]:
    def target(partition: Message) -> list[int] | None:
        if world.chance(0.5 if is_moving(partition) else 0.05):
            return None
        kept = world.some(partition["replicas"], 1, 4)
        return world.choice([kept, *(replicas(world, world.randint(1, 4)) for _ in range(2))])

    partitions = world.state.all("partition")
    moving = list(filter(is_moving, partitions))
    topics = [
        {
            "name": world.mostly(world.name_of(each), "absent"),
            "partitions": [{"partition_index": index_of(world, each), "replicas": target(each)}],
        }
        for each in world.some(moving if moving and world.chance(0.4) else partitions, 1, 2)
    ]
    yield world.forwarded(
        "AlterPartitionReassignments",
        allow_replication_factor_change=world.chance(0.8),
        topics=topics,
    )


def list_reassignments(world: World) -> Iterator[Call]:
    topics = [{"name": k, "partition_indexes": v} for k, v in named_partitions(world).items()]
    yield world.forwarded("ListPartitionReassignments", topics=world.choice([topics, None]))


def assign_directories(world: World) -> Iterator[Call]:
    sender = world.sender()
    broker_id = sender["broker_id"]
    partitions = world.state.all("partition")
    held = [each for each in partitions if broker_id in each["replicas"]]

    def assignment(partition: Message) -> Message:
        topic = {
            "topic_id": world.mostly(partition["topic_id"], UNKNOWN_ID),
            "partitions": [{"partition_index": index_of(world, partition)}],
        }
        usual = directory(broker_id, world.randint(0, broker_id % 3))
        target = world.mostly(usual, UNASSIGNED, LOST, directory(broker_id, 9))
        return {"id": target, "topics": [topic]}

    directories = [assignment(each) for each in world.some(world.mostly(held, partitions))]
    yield world.direct("AssignReplicasToDirs", **sender, directories=directories)


MOVES: dict[Move, int] = {
    alter_isrs: 16,
    elect: 6,
    reassign: 10,
    list_reassignments: 2,
    assign_directories: 6,
}
