"""A controller that advertises the wrong address costs the quorum nothing."""

import time

import pytest

from tests.cluster.harness.cluster import Voters, only_bootstrap_servers
from tests.cluster.harness.endpoint import DESCRIBE_QUORUM
from tests.cluster.harness.node import Kind
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only


def advertise(node, port):
    node.configure({"advertised.listeners": f"CONTROLLER://127.0.0.1:{port}"})


def move(node):
    node.move()
    advertise(node, node.port)


def stored_ports(cluster):
    nodes = cluster.leader().ask("DescribeQuorum", DESCRIBE_QUORUM)["nodes"]
    return {node["node_id"]: node["listeners"][0]["port"] for node in nodes}


@pytest.mark.parametrize("voters", [Voters.STATIC, Voters.INITIAL_CONTROLLERS])
@pytest.mark.parametrize("wrong", ["a closed port", "another voter's"])
def test_failovers_work_whatever_is_advertised(make_quorum, voters, wrong):
    cluster = make_quorum(3, voters=voters)
    port = free_ports(1)[0] if wrong == "a closed port" else cluster.controllers[0].port
    for node in cluster.controllers:
        advertise(node, port)
    broker = cluster.add_broker(kind=Kind.KEELSON)
    cluster.start()
    for number in range(3):
        cluster.leader().kill()
        cluster.write(f"failover {number}")
        time.sleep(0.1)  # For the new leader to check its own address.
        cluster.start()
        topic = {"name": f"topic-{number}", "num_partitions": 1, "replication_factor": 1}
        created = broker.ask("CreateTopics", {"topics": [topic], "timeout_ms": 10_000})
        assert created["topics"][0]["error_code"] == 0
        assert stored_ports(cluster) == {node.id: node.port for node in cluster.controllers}


def test_a_voter_moves_once_it_answers_at_its_new_address(make_quorum):
    cluster = make_quorum(3, voters=Voters.INITIAL_CONTROLLERS)
    cluster.start()
    leader, (node, _) = cluster.leader(), cluster.followers()
    old_port, [closed] = node.port, free_ports(1)
    node.stop()
    advertise(node, closed)
    node.start()
    wait_for("the advice", lambda: "correct its advertised.listeners" in leader.log())
    assert stored_ports(cluster)[node.id] == old_port

    node.stop()
    move(node)
    node.start()
    wait_for("the move", lambda: stored_ports(cluster)[node.id] == node.port)
    leader.kill()
    cluster.write("with its vote")


def test_voters_that_all_move_at_once_find_one_another(make_quorum):
    cluster = make_quorum(3, voters=Voters.INITIAL_CONTROLLERS)
    cluster.start()
    for node in cluster.controllers:
        node.stop()
        move(node)
    for node in cluster.controllers:
        node.configure(only_bootstrap_servers(cluster.controllers))
    cluster.start()
    ports = {node.id: node.port for node in cluster.controllers}
    wait_for("the moves", lambda: stored_ports(cluster) == ports)
