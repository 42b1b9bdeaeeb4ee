"""Our broker under Kafka's controller, in an ISR with Kafka's broker, and on its files."""

import re

import pytest

from tests.cluster.broker.clients import Confluent, JavaConsole, numbered
from tests.cluster.broker.settings import PAIR
from tests.cluster.harness import topics
from tests.cluster.harness.batches import Record, batch, now_ms
from tests.cluster.harness.groups import Group, group_on
from tests.cluster.harness.node import Kind
from tests.cluster.harness.partition import new_partition
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only

BOTH = {"min.insync.replicas": 2}


def test_client_is_served_under_kafkas_controller(pair, agent, topic):
    _, ours = pair.brokers
    new_partition(pair, topic, [ours])
    group_on(pair, ours, topic)
    client = JavaConsole(ours.address, agent)
    client.produce(topic, numbered(0, 10))
    assert client.consume(topic, topic, 10) == numbered(0, 10)
    flags = ["--bootstrap-server", ours.address, "--delete", "--topic", topic]
    agent.tool("topics", *flags).checked()
    wait_for("the topic to go", lambda: not list(ours.data.glob(f"{topic}*")))


def test_isr_is_shared_with_either_one_leading(pair, topic):
    kafka, ours = pair.brokers
    partition = new_partition(pair, topic, configs=BOTH)
    with topics.Traffic(pair, topic) as traffic:
        for replicas in ([kafka, ours], [ours, kafka], [kafka, ours]):
            partition.move(replicas)
            traffic.wait_for_flow()
        written = traffic.check_nothing_lost()
    assert [int.from_bytes(value) for value in partition.values()] == list(range(written))
    assert partition.bytes_on(ours) == partition.bytes_on(kafka)


@pytest.mark.parametrize("leader_kind", list(Kind))
def test_new_replica_catches_up_and_joins_the_isr(pair, topic, leader_kind):
    leader, follower = sorted(pair.brokers, key=lambda node: node.kind != leader_kind)
    partition = new_partition(pair, topic, [leader])
    partition.write(b"deleted", b"old")
    partition.delete_before(1)
    partition.move([leader, follower])
    partition.write(b"newer", b"newest")
    assert partition.delete_before(2)["low_watermark"] == 2
    partition.move([follower, leader])
    assert partition.values() == [b"newer", b"newest"]


def test_our_broker_stops_and_rejoins_under_kafkas_controller(pair, topic):
    kafka, ours = pair.brokers
    partition = new_partition(pair, topic, [ours, kafka])
    partition.write(b"before")
    assert ours.stop() == 0
    assert partition.leader() is kafka
    partition.write(b"meanwhile")
    pair.start()
    partition.move([ours, kafka])
    assert partition.values() == [b"before", b"meanwhile"]


@pytest.mark.parametrize("first_kind", list(Kind))
def test_group_passes_from_one_coordinator_to_the_other(pair, agent, topic, first_kind):
    first, second = sorted(pair.brokers, key=lambda node: node.kind != first_kind)
    new_partition(pair, topic).write(b"a", b"b", b"c")
    group = group_on(pair, first, topic)
    with Confluent(pair.bootstrap, agent).consumer(topic) as member:
        member.subscribe([topic])
        message = member.poll(30)
        member.commit(message, asynchronous=False)
        # Kafka's coordinator answers as of the high watermark that it took over with, and can miss
        # the next rise. A second write tells the follower that the first is committed.
        member.commit(message, asynchronous=False)
        before = group.describe()
        group_on(pair, second, topic)
        assert group.describe() == before
        assert group.offsets() == {(topic, 0): 1}


def test_each_broker_starts_on_the_others_directory(make_cluster, agent, topic):
    cluster = make_cluster([Kind.KEELSON])
    node = cluster.add_broker(PAIR | {"offsets.topic.replication.factor": 1}, Kind.KEELSON)
    cluster.start()
    partition = new_partition(cluster, topic, configs={"internal.segment.bytes": 20_000})
    group, start = Group(cluster, topic), now_ms()
    values = [b"%1000d" % number for number in range(90)]

    def batch_at(offset):
        record = Record(values[offset], timestamp=start + offset)
        return batch(record, producer=(7, 0, offset))

    for turn, successor in enumerate([Kind.KAFKA, Kind.KEELSON]):
        end = 45 * (turn + 1)
        for offset in range(end - 45, end):
            assert partition.produce(batch_at(offset), to=node)["base_offset"] == offset
        partition.delete_before(turn + 1)
        group.commit(topic, end)
        node.stop()
        node.become(successor, [node.config])
        cluster.start()

        assert not re.search(f"Recovering unflushed .* {topic}", node.log_of_this_run())
        assert partition.values() == values[turn + 1 : end]
        assert partition.list_offset(start + end - 12)["offset"] == end - 12
        assert partition.produce(batch_at(end - 1))["base_offset"] == end - 1
        assert group.offsets() == {(topic, 0): end}
