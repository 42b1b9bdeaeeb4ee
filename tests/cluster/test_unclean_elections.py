"""A partition whose only copy of its messages is on a replica that is out of sync."""

import pytest

from tests.cluster.harness.cluster import SMALL_BROKER
from tests.cluster.harness.node import Kind
from tests.cluster.harness.partition import new_partition
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only

MESSAGES = [b"%d" % number for number in range(100)]


@pytest.fixture
def strand(make_cluster):
    """Gives the partition. The first broker led it and is gone, and the second has its messages."""

    def make(kinds, release="4.4"):
        cluster = make_cluster(
            [Kind.KEELSON],
            settings={"broker.session.timeout.ms": 2000},
            format_flags=["--release-version", release],
        )
        for kind in kinds:
            cluster.add_broker(SMALL_BROKER, kind)
        cluster.start()
        last_leader, survivor = replicas = cluster.brokers[:2]
        orders = new_partition(cluster, "orders", replicas)
        orders.wait_for_isr(replicas)
        orders.write(*MESSAGES)
        survivor.stop()
        orders.wait_for_isr([last_leader])
        last_leader.kill()
        cluster.start([survivor])
        wait_for("the partition to have no leader", lambda: orders.state()["leader_id"] == -1)
        return orders

    return make


def elect(orders):
    """It is refused for as long as the last leader's session may run."""
    wanted = [{"topic": orders.topic, "partitions": [0]}]

    def is_held():
        request = {"election_type": 1, "topic_partitions": wanted}
        [topic] = orders.cluster.leader().ask("ElectLeaders", request)["replica_election_results"]
        return topic["partition_result"][0]["error_code"] == 0

    wait_for("an unclean election", is_held)


def test_a_move_before_the_election_costs_no_messages(strand):
    orders = strand([Kind.KEELSON] * 3)
    _, survivor, newcomer = orders.cluster.brokers
    target = {"partition_index": 0, "replicas": [newcomer.id, survivor.id]}
    request = {"topics": [{"name": orders.topic, "partitions": [target]}]}
    orders.cluster.leader().ask("AlterPartitionReassignments", request)
    elect(orders)
    wait_for("the move", lambda: orders.state()["replica_nodes"] == target["replicas"])
    assert orders.values() == MESSAGES


# Without eligible leader replicas, as in 3.9, it is the ISR that vouches for the last leader.
@pytest.mark.parametrize(("kind", "release"), [(Kind.KEELSON, "4.4"), (Kind.KAFKA, "3.9")])
def test_a_last_leader_with_a_new_disk_costs_no_messages(strand, kind, release):
    orders = strand([kind, Kind.KEELSON], release)
    cluster = orders.cluster
    emptied, survivor = cluster.brokers
    cluster.replace_disk(emptied)
    cluster.start()
    # Any broker's return makes the controller look for leaders.
    survivor.stop()
    cluster.start()
    assert orders.state()["leader_id"] == -1

    elect(orders)
    orders.wait_for_isr(cluster.brokers)
    assert orders.values() == MESSAGES
    assert MESSAGES[-1] in orders.bytes_on(emptied)
