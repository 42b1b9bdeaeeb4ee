"""Raw requests, right and wrong, get the same answers from our broker as from Kafka's.

A story yields each answer under a name. It is told once to each broker, with a topic that only that
broker holds.
"""

import struct

import pytest

from tests.cluster.harness import groups
from tests.cluster.harness.batches import Record, batch, now_ms, records_in
from tests.cluster.harness.partition import BY_NAME, Partition, call, creation, new_partition
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only

# These are in words, or differ between two topics, groups or brokers of the same kind.
OWN = {"error_message", "record_errors", "name", "topic", "topic_id", "group_id", "key"}
OWN |= {"member_id", "leader", "leader_id", "replica_nodes", "isr_nodes", "node_id", "port"}
GZIP, CONTROL = 1, 32
PROTOCOL = {"protocol_type": "consumer", "protocol_name": "range"}


def comparable(value, key=None):
    if key == "records":
        return [(record.offset, record.value) for record in records_in(value or b"")]
    if key == "aborted_transactions":
        return value or []
    if isinstance(value, dict):
        return {k: comparable(inner, k) for k, inner in value.items() if k not in OWN}
    return list(map(comparable, value)) if isinstance(value, list) else value


def bad_batches(cluster, node, name):
    configs = {"max.message.bytes": 1000, "cleanup.policy": "compact"}
    partition = new_partition(cluster, name, [node], configs)
    keyed = Record(b"value", b"key")
    good = batch(keyed)
    for case, records in {
        "checksum": good[:-2] + b"?\0",
        "cut short": good[:-1],
        "two batches": good + good,
        "nothing": b"",
        "no records": batch(),
        "too few records": batch(keyed, count=2),
        "too many records": batch(keyed, keyed, count=1),
        "control": batch(keyed, attributes=CONTROL),
        "too large": batch(Record(bytes(1000), b"key")),
        "no key": batch(b"value"),
        "from the future": batch(Record(b"value", b"key", now_ms() + 86_400_000)),
        "negative sequence": batch(keyed, producer=(1, 0, -1)),
    }.items():
        yield case, partition.produce(records)["error_code"]
    # Kafka has no error of its own for these.
    for case, records in {
        "not gzip": batch(keyed, attributes=GZIP),
        "unknown codec": batch(keyed, attributes=7),
        "old format": batch(keyed, magic=1),
    }.items():
        yield case, partition.produce(records)["error_code"] != 0
    yield "acks", partition.produce(good, acks=2)["error_code"]
    groups.Group(cluster, name).coordinator()
    for case, place in {
        "no partition": Partition(cluster, name, 1),
        "no topic": Partition(cluster, "absent"),
        "internal topic": Partition(cluster, groups.OFFSETS_TOPIC),
    }.items():
        yield case, place.produce(good, to=node.broker)["error_code"]
    yield "good", partition.produce(good)


def no_acks(cluster, node, name):
    partition = new_partition(cluster, name, [node])
    with node.broker.connect() as connection:
        connection.send("Produce", partition.produce_request(batch(b"a"), acks=0), BY_NAME)
        yield "next", connection.call("Produce", partition.produce_request(batch(b"b")), BY_NAME)
        astray = Partition(cluster, name, 1).produce_request(batch(b"c"), acks=0)
        with pytest.raises(ConnectionError):
            connection.call("Produce", astray, BY_NAME)


def sequences(cluster, node, name):
    partition = new_partition(cluster, name, [node])
    # No producer starts above 0: a new leader of ours refuses that, in case the first was lost.
    steps = [(1, 0, 0), (1, 0, 0), (1, 0, 3), *((1, 0, n) for n in range(2, 14, 2))]
    steps += [(1, 0, 4), (1, 0, 2), (1, 1, 14), (1, 1, 0), (1, 0, 14), (2, 3, 0), (2, 3, 2)]
    for number, producer in enumerate(steps):
        answer = partition.produce(batch(b"a", b"b", producer=producer))
        yield f"{number}: {producer}", (answer["error_code"], answer["base_offset"])
    request = {"topics": [{"name": name, "partition_indexes": [0]}]}
    [described] = call(node.broker, "DescribeProducers", request)["topics"][0]["partitions"]
    producers = [each | {"last_timestamp": 0} for each in described["active_producers"]]
    yield "producers", sorted(producers, key=lambda each: each["producer_id"])


def reads(cluster, node, name):
    partition = new_partition(cluster, name, [node], {"retention.ms": -1})
    for when in (-1, -2, -3, -4, -5, 0):
        yield f"empty at {when}", partition.list_offset(when)
    for times in ([10, 30, 20], [50, 50], [40]):
        partition.produce(batch(*(Record(b"%d" % time, timestamp=time) for time in times)))
    for when in (-1, -2, -3, -4, -5, 0, 10, 11, 31, 50, 51):
        yield f"offset at {when}", partition.list_offset(when)
    for offset in (-1, 0, 1, 5, 6, 7):
        yield f"fetch {offset}", partition.fetch(offset)
    yield "small fetch", partition.fetch(0, partition_max_bytes=1)
    yield "fetch in a later epoch", partition.fetch(0, current_leader_epoch=1)
    yield "offset in a later epoch", partition.list_offset(-1, current_leader_epoch=1)
    yield "diverged", partition.fetch(9, last_fetched_epoch=0)
    for epoch in (-1, 0, 1):
        topics = [{"topic": name, "partitions": [{"partition": 0, "leader_epoch": epoch}]}]
        yield f"end of {epoch}", call(node.broker, "OffsetForLeaderEpoch", {"topics": topics})
    for offset in (7, -2, 2, 1):
        yield f"delete before {offset}", partition.delete_before(offset)
    for when in (-2, 0, 25):
        yield f"then offset at {when}", partition.list_offset(when)
    yield "fetch of the deleted", partition.fetch(1)
    yield "delete all", partition.delete_before(-1)
    for place in (Partition(cluster, name, 1), Partition(cluster, "absent")):
        yield f"fetch from nowhere {place.index}", place.fetch(0, node.broker)
        yield f"offset of nowhere {place.index}", place.list_offset(-1, node.broker)
        yield f"delete from nowhere {place.index}", place.delete_before(0, node.broker)


def pages(cluster, node, name):
    names = [f"{name}-{letter}" for letter in "abc"]
    for topic in names:
        call(node.broker, "CreateTopics", creation(topic, [node], [node]))
    Partition(cluster, names[-1]).leader()
    topics = [{"name": topic} for topic in reversed(names)]

    def page(limit, cursor, wanted=topics):
        request = {"topics": wanted, "response_partition_limit": limit, "cursor": cursor}
        return call(node.broker, "DescribeTopicPartitions", request)

    for limit in (1, 2, 3, 6):
        cursor, answers = None, []
        while not answers or cursor:
            answers.append(page(limit, cursor))
            cursor = answers[-1]["next_cursor"]
        yield f"by {limit}", [answer["topics"] for answer in answers]
    for case, (topic, index) in {
        "past the end": (names[0], 9),
        "negative": (names[0], -1),
        "of another topic": (name, 0),
    }.items():
        yield f"cursor {case}", page(9, {"topic_name": topic, "partition_index": index})
    for topic in ("absent", "in valid"):
        yield topic, page(9, None, [{"name": topic}])["topics"][0]["error_code"]
        yield (
            f"metadata of {topic}",
            call(node.broker, "Metadata", {"topics": [{"name": topic}]})["topics"],
        )


def join_request(group, topic, **fields):
    subscription = struct.pack(f">hih{len(topic)}si", 0, 1, len(topic), topic.encode(), -1)
    return {
        "group_id": group.id,
        "session_timeout_ms": 30_000,
        "rebalance_timeout_ms": 30_000,
        "protocol_type": "consumer",
        "protocols": [{"name": "range", "metadata": subscription}],
    } | fields


def membership(cluster, node, name):
    group = groups.group_on(cluster, node, name)

    def join(version=None, **fields):
        return group.call("JoinGroup", join_request(group, "any", **fields), version)

    def as_member(api, member_id, generation, **fields):
        request = {"group_id": name, "member_id": member_id, "generation_id": generation}
        return group.call(api, request | (PROTOCOL if api == "SyncGroup" else {}) | fields)

    def leave(**member):
        return group.call("LeaveGroup", {"group_id": name, "members": [member]})

    yield "describe none", group.describe()
    yield "describe none, v5", group.call("DescribeGroups", {"groups": [name]}, 5)
    yield "delete none", group.call("DeleteGroups", {"groups_names": [name]})
    yield "leave none", leave(member_id="stranger")
    for api in ("Heartbeat", "SyncGroup"):
        yield f"{api} of none", as_member(api, "stranger", 1)
    for case, fields in {
        "short session": {"session_timeout_ms": 1},
        "no group": {"group_id": ""},
        "no protocols": {"protocols": []},
        "no type": {"protocol_type": ""},
        "stranger": {"member_id": "stranger"},
    }.items():
        yield f"join with {case}", join(**fields)["error_code"]
    yield "describe after refusals", group.describe()

    yield "invited", (invited := join())["error_code"]
    first = invited["member_id"]
    yield "joined", join(member_id=first)
    yield "completing", group.describe()
    yield "early heartbeat", as_member("Heartbeat", first, 1)
    yield "sync of another protocol", as_member("SyncGroup", first, 1, protocol_name="other")
    yield "sync of no protocol", as_member("SyncGroup", first, 1, protocol_name=None)
    assignments = [{"member_id": first, "assignment": b"all"}]
    yield "synced", as_member("SyncGroup", first, 1, assignments=assignments)
    yield "stable", group.describe()
    for api in ("Heartbeat", "SyncGroup"):
        yield f"{api} again", as_member(api, first, 1)
        yield f"old {api}", as_member(api, first, 0)
        yield f"stranger's {api}", as_member(api, "stranger", 1)
    yield "another type", join(protocol_type="connect")["error_code"]
    yield "delete in use", group.call("DeleteGroups", {"groups_names": [name]})

    with node.broker.connect() as second:
        second.send("JoinGroup", join_request(group, "any", group_instance_id="static"))
        wait_for("a rebalance", lambda: group.describe()["group_state"] == "PreparingRebalance")
        for api in ("Heartbeat", "SyncGroup"):
            yield f"{api} in a rebalance", as_member(api, first, 1)
        yield "left", leave(member_id=first)
        yield "static joined", (joined := second.receive("JoinGroup"))
    static = joined["member_id"]
    assignments = [{"member_id": static, "assignment": b"all"}]
    yield "static synced", as_member("SyncGroup", static, 2, assignments=assignments)
    yield "replaced", join(group_instance_id="static")
    yield "replaced, v5", join(5, group_instance_id="static")
    yield "fenced", as_member("Heartbeat", static, 2, group_instance_id="static")
    yield "fenced leave", leave(member_id=static, group_instance_id="static")
    yield "removed", leave(group_instance_id="static")
    yield "empty", group.describe()
    yield "deleted", group.call("DeleteGroups", {"groups_names": [name]})


def offsets(cluster, node, name):
    group = groups.group_on(cluster, node, name)
    new_partition(cluster, name, [node])

    def commit(topic=name, index=0, text="", version=groups.BY_NAME, member="", generation=-1):
        claim = {"member_id": member, "generation_id_or_member_epoch": generation}
        return group.call(
            "OffsetCommit", group.commit_request(topic, 5, index, text) | claim, version
        )

    def delete(topic=name):
        topics = [{"name": topic, "partitions": [{"partition_index": 0}]}]
        return group.call("OffsetDelete", {"group_id": name, "topics": topics})

    def fetch(version):
        topics = [{"name": name, "partition_indexes": [0, 1]}]
        wanted = {"group_id": name, "topics": topics}
        return group.call("OffsetFetch", wanted | {"groups": [wanted]}, version)

    yield "fetch from none", fetch(9)
    yield "delete from none", delete()
    for version in (8, 9):
        yield f"member of none, v{version}", commit(version=version, member="any", generation=1)
    yield "no topic", commit("absent")
    yield "no partition", commit(index=1)
    yield "long text", commit(text="x" * 5000)
    yield "committed", commit(text="note")
    yield "described", group.describe()
    for version in (1, 5, 7, 9):
        yield f"fetch v{version}", fetch(version)
    yield "delete of no topic", delete("absent")

    member = group.call("JoinGroup", join_request(group, name), 3)["member_id"]
    yield "before the sync", commit(member=member, generation=1)
    group.call("SyncGroup", {"group_id": name, "member_id": member, "generation_id": 1} | PROTOCOL)
    yield "by a member", commit(member=member, generation=1)
    yield "in another generation", commit(member=member, generation=2)
    yield "by a stranger", commit(member="stranger", generation=1)
    yield "by an admin", commit()
    yield "delete while subscribed", delete()
    group.call("LeaveGroup", {"group_id": name, "member_id": member}, 2)
    yield "deleted", delete()
    yield "fetch of the deleted", fetch(9)


@pytest.mark.parametrize(
    "story", [bad_batches, no_acks, sequences, reads, pages, membership, offsets]
)
def test_answers_are_kafkas(pair, topic, story):
    kafkas, ours = (
        {case: comparable(answer) for case, answer in story(pair, node, f"{topic}-{node.kind}")}
        for node in pair.brokers
    )
    differences = [
        f"{case}:\n  Kafka: {kafkas[case]}\n  ours:  {ours[case]}"
        for case in kafkas
        if ours[case] != kafkas[case]
    ]
    assert not differences, "\n".join(differences)
