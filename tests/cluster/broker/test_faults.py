"""Nodes die, stop and fall behind, and what was acknowledged stays."""

import random

import pytest

from tests.cluster.broker.clients import Kcat, numbered
from tests.cluster.broker.settings import QUICK, TRIO
from tests.cluster.harness import topics
from tests.cluster.harness.agent import KafkaError
from tests.cluster.harness.batches import batch
from tests.cluster.harness.endpoint import BROKERS
from tests.cluster.harness.errors import NOT_ENOUGH_REPLICAS
from tests.cluster.harness.groups import Group
from tests.cluster.harness.long_log import SMALL_LOG, log_start, move_log_on
from tests.cluster.harness.node import Kind
from tests.cluster.harness.partition import Partition, call, metadata, new_partition
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only

KILLS = 50


def test_random_kills_lose_and_double_nothing(trio, topic, seed):
    chance = random.Random(seed)
    topics.create(trio, topic, partitions=3, replicas=3)
    partitions = [Partition(trio, topic, index) for index in range(3)]
    with topics.Traffic(trio, topic) as traffic:
        traffic.wait_for_flow()
        for _ in range(KILLS):
            # Otherwise one node would come to lead them all, and few kills would hit a leader.
            for partition in partitions:
                partition.elect_preferred()
            victims = chance.sample(trio.nodes, chance.choice([1, 1, 1, 1, 2]))
            for node in victims:
                node.kill()
            if len(victims) == 1 and chance.random() < 0.5:
                traffic.wait_for_writes(20)
            trio.start()
            traffic.wait_for_writes(chance.randrange(1, 20))
        written = traffic.check_nothing_lost()

    logs = [[int.from_bytes(value) for value in partition.values()] for partition in partitions]
    assert sorted(number for log in logs for number in log) == list(range(written))
    assert logs == list(map(sorted, logs))
    for partition in partitions:
        partition.wait_for_isr(trio.nodes)
        assert len({partition.bytes_on(node) for node in trio.nodes}) == 1


def test_data_flows_without_a_majority_of_controllers(make_cluster, agent, topic):
    cluster = make_cluster([Kind.KEELSON] * 3)
    for _ in range(3):
        cluster.add_broker(TRIO, Kind.KEELSON)
    cluster.start()
    topics.create(cluster, topic, partitions=3, replicas=3)
    new_partition(cluster, "quiet")
    with topics.Traffic(cluster, topic) as traffic:
        traffic.wait_for_flow()
        for node in (cluster.leader(), cluster.followers()[0]):
            node.kill()

        with pytest.raises(KafkaError, match="a majority of the controllers must be running"):
            cluster.admin("create_topic", topic="refused", timeout_ms=4000)
        traffic.wait_for_flow()
        newcomer = Kcat(cluster.bootstrap, agent)
        newcomer.produce("quiet", numbered(0, 10))
        assert newcomer.consume("quiet", "newcomers", 10) == numbered(0, 10)

        cluster.start()
        topics.create(cluster, "accepted", replicas=3)
        traffic.check_nothing_lost()


@pytest.mark.parametrize("how", ["kill", "stop"])
def test_whole_cluster_restarts_with_its_data_producers_and_offsets(trio, topic, how):
    partition, group = new_partition(trio, topic), Group(trio, topic)
    producer_id = call(trio.nodes[0].broker, "InitProducerId", {}, 5)["producer_id"]
    first = batch(b"a", b"b", producer=(producer_id, 0, 0))
    assert partition.produce(first)["base_offset"] == 0
    group.commit(topic, 1)
    for node in trio.nodes:
        getattr(node, how)()
    trio.start()

    partition.wait_for_isr(trio.nodes)
    assert partition.produce(first)["base_offset"] == 0
    assert partition.produce(batch(b"c", producer=(producer_id, 0, 2)))["base_offset"] == 2
    assert partition.values() == [b"a", b"b", b"c"]
    assert group.offsets() == {(topic, 0): 1}
    assert call(trio.nodes[0].broker, "InitProducerId", {}, 5)["producer_id"] > producer_id


def test_retry_to_a_new_leader_is_not_doubled(cluster, topic):
    partition = new_partition(cluster, topic)
    records = batch(b"once", producer=(1_000_000, 0, 0))
    assert partition.produce(records)["base_offset"] == 0
    partition.move(cluster.brokers[::-1])
    assert partition.produce(records)["base_offset"] == 0
    assert partition.values() == [b"once"]


def test_too_few_replicas_refuse_acks_all_and_hold_back_the_rest(trio, topic):
    leader, follower, _ = trio.nodes
    partition = new_partition(trio, topic, [leader, follower])
    partition.write(b"safe")
    follower.kill()
    partition.wait_for_isr([leader])
    assert partition.produce(batch(b"refused"))["error_code"] == NOT_ENOUGH_REPLICAS
    assert partition.produce(batch(b"held"), acks=1)["error_code"] == 0
    assert partition.values() == [b"safe"]
    trio.start()
    wait_for("the held write", lambda: partition.values() == [b"safe", b"held"])


def test_stalled_follower_leaves_the_isr_and_returns(make_cluster, topic):
    cluster = make_cluster([Kind.KEELSON], settings={"broker.session.timeout.ms": 600_000})
    lag = {"replica.lag.time.max.ms": 500, "replica.fetch.wait.max.ms": 100}
    leader, follower = (cluster.add_broker(lag, Kind.KEELSON) for _ in range(2))
    cluster.start()
    partition = new_partition(cluster, topic)
    follower.pause()
    partition.write(b"without it")
    partition.wait_for_isr([leader])
    follower.resume()
    partition.wait_for_isr([leader, follower])
    assert partition.bytes_on(follower) == partition.bytes_on(leader)


def test_old_leader_drops_what_only_it_had(make_cluster, topic):
    cluster = make_cluster([Kind.KEELSON])
    old, new = (cluster.add_broker(QUICK, Kind.KEELSON) for _ in range(2))
    cluster.start()
    partition = new_partition(cluster, topic)
    partition.write(b"shared")
    new.pause()
    # The first may go out at once, in answer to a fetch that was waiting.
    for value in (b"perhaps", b"lost"):
        assert partition.produce(batch(value), acks=1)["error_code"] == 0
    old.kill()
    new.resume()
    partition.write(b"newer")
    cluster.start()
    partition.wait_for_isr([old, new])
    assert b"lost" not in partition.values()
    assert partition.bytes_on(old) == partition.bytes_on(new)


def test_broker_hands_over_before_it_stops(make_cluster, topic):
    # So that nothing but the broker's own request can move its partitions.
    patient = {"broker.session.timeout.ms": 600_000, "keelson.broker.fast.fencing.enable": "false"}
    cluster = make_cluster([Kind.KEELSON], settings=patient)
    leaving, staying = (cluster.add_broker(QUICK, Kind.KEELSON) for _ in range(2))
    cluster.start()
    partition = new_partition(cluster, topic)
    partition.write(b"before")
    assert leaving.stop() == 0
    partition.wait_for_isr([staying])
    partition.write(b"after")
    assert partition.values() == [b"before", b"after"]


def test_rolling_restart_loses_nothing(trio, topic):
    topics.create(trio, topic, partitions=3, replicas=3)
    with topics.Traffic(trio, topic) as traffic:
        for node in trio.nodes:
            assert node.stop() == 0
            assert (marker := node.data / ".kafka_cleanshutdown").exists()
            traffic.wait_for_writes(20)
            trio.start()
            assert not marker.exists()
            topics.in_sync(trio, topic)
        traffic.check_nothing_lost()


def test_broker_far_behind_loads_a_snapshot(make_cluster):
    cluster = make_cluster([Kind.KEELSON], settings=SMALL_LOG)
    current, behind = (cluster.add_broker(QUICK, Kind.KEELSON) for _ in range(2))
    cluster.start()
    kept, deleted, reborn = (new_partition(cluster, name) for name in ("kept", "gone", "reborn"))
    for partition in (kept, deleted, reborn):
        partition.write(b"old")
    behind.stop()
    for partition in (deleted, reborn):
        cluster.admin("delete_topic", topic=partition.topic)
    new_partition(cluster, reborn.topic, [current, behind])
    for partition in (kept, reborn):
        partition.write(b"new")
    missed = move_log_on(cluster, cluster.controllers)

    behind.start()
    # Its very first answer is up to date.
    assert behind.id in wait_for("the broker to listen", lambda: behind.members(BROKERS))
    assert not metadata(behind, deleted.topic)["partitions"]
    assert log_start(behind) > missed
    assert not deleted.folder(behind).exists()
    for partition in (kept, reborn):
        partition.move([behind, current])
    assert (kept.values(), reborn.values()) == ([b"old", b"new"], [b"new"])
