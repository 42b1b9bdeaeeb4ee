"""The set-ups that people copy work as they are written."""

import ipaddress
import socket
from pathlib import Path

import pytest

from tests.cluster.broker.clients import Kcat, numbered
from tests.cluster.harness.cluster import only_bootstrap_servers
from tests.cluster.harness.endpoint import BROKERS, Endpoint
from tests.cluster.harness.node import Kind, write_properties
from tests.cluster.harness.partition import new_partition
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.process import Process
from tests.cluster.harness.programs import KEELSON, keelson
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only


def own_name_is_loopback():
    """By /etc/hosts alone, since no test may ask DNS."""
    entries = (
        line.partition("#")[0].split() for line in Path("/etc/hosts").read_text().splitlines()
    )
    found = [entry[0] for entry in entries if socket.gethostname() in entry[1:]]
    return bool(found) and all(ipaddress.ip_address(address).is_loopback for address in found)


def test_tutorial_node_serves_with_every_default(tmp_path, agent, topic):
    broker, controller = map(Endpoint, free_ports(2))
    settings = {
        "process.roles": "broker,controller",
        "node.id": 1,
        "listeners": f"PLAINTEXT://:{broker.port},CONTROLLER://:{controller.port}",
        "controller.listener.names": "CONTROLLER",
        "controller.quorum.voters": f"1@localhost:{controller.port}",
        "log.dirs": tmp_path / "data",
        "metadata.log.dir": tmp_path / "metadata",
    }
    if not own_name_is_loopback():
        advertised = f"PLAINTEXT://{broker.address},CONTROLLER://{controller.address}"
        settings["advertised.listeners"] = advertised
    config = write_properties(tmp_path / "server.properties", settings)
    cluster_id = keelson("storage", "random-uuid").checked().strip()
    keelson("storage", "format", "-t", cluster_id, "-c", config).checked()
    node = Process("node", [KEELSON, "start", config], tmp_path / "node.log")
    node.start()
    try:
        wait_for("the broker", lambda: node.check_alive() or broker.members(BROKERS))
        client = Kcat(broker.address, agent)
        client.produce(topic, numbered(0, 10))
        assert client.consume(topic, topic, 10) == numbered(0, 10)
        assert node.stop() == 0
    finally:
        node.kill()
        print(node.log_tail())
    assert (tmp_path / "data" / f"{topic}-0").is_dir()
    assert not (tmp_path / "data" / "__cluster_metadata-0").exists()


def test_broker_follows_a_static_quorum_by_bootstrap_servers(make_cluster):
    cluster = make_cluster([Kind.KEELSON] * 3)
    broker = cluster.add_broker(only_bootstrap_servers(cluster.controllers), Kind.KEELSON)
    cluster.start()
    new_partition(cluster, "first").write(b"a")
    cluster.leader().kill()
    new_partition(cluster, "after-a-failover").write(b"b")
    broker.kill()
    cluster.start([broker])
    new_partition(cluster, "after-a-restart").write(b"c")
