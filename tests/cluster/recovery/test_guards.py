"""No offline command replaces a quorum that is running, or begins a second beside it."""

import shutil
import socket

import pytest

from tests.cluster.harness.cluster import SMALL_BROKER, Voters
from tests.cluster.harness.endpoint import CONTROLLERS
from tests.cluster.harness.node import Kind, random_uuid
from tests.cluster.harness.partition import new_partition
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.programs import keelson
from tests.cluster.harness.security import sasl_ssl
from tests.cluster.harness.waiting import wait_for
from tests.cluster.tools.advice import commands_in, remedies, wait_for_status

pytestmark = pytest.mark.keelson_only


def rebuild(node, *flags):
    return keelson(
        "recover", "rebuild", "-c", node.config, "--from", node.data, "--execute", *flags
    )


def refusal(node, command):
    before = node.contents()
    output = command()
    assert output.status == 1 and node.contents() == before
    return output.stderr


def with_one_stopped(make_cluster, **options):
    cluster = make_cluster([Kind.KEELSON] * 3, **options)
    cluster.start()
    node = cluster.followers()[0]
    node.stop()
    return cluster, node


@pytest.mark.parametrize(
    "options",
    [{"format_flags": ["--release-version", "3.6"]}, {}, {"voters": Voters.INITIAL_CONTROLLERS}],
)
def test_rebuild_waits_until_every_old_controller_is_stopped(make_cluster, options):
    cluster, node = with_one_stopped(make_cluster, **options)
    leader = cluster.leader()

    def attempt():
        return rebuild(node, "--accept-data-loss")

    assert f"node {leader.id} leads it at {leader.address}" in refusal(node, attempt)
    # From one follower alone, no command can tell whether a leader is about to be elected.
    leader.kill()
    [survivor] = cluster.live_controllers()
    assert f"running at {survivor.address}" in refusal(node, attempt)
    survivor.stop()
    node.configure({"controller.quorum.voters": f"{node.id}@{node.address}"})
    rebuild(node, "--from", survivor.data).checked()
    cluster.start([node])


def test_rebuild_finds_the_quorum_by_the_log_alone(make_cluster):
    _, node = with_one_stopped(make_cluster, voters=Voters.INITIAL_CONTROLLERS)
    node.configure({"controller.quorum.bootstrap.servers": node.address})
    assert "the quorum is alive" in refusal(node, lambda: rebuild(node))


def test_rebuild_logs_in_and_minds_a_peer_that_refuses_it(make_cluster, authority):
    cluster, node = with_one_stopped(make_cluster, security=sasl_ssl(authority, "SCRAM-SHA-256"))
    assert "the quorum is alive" in refusal(node, lambda: rebuild(node))
    key = "listener.name.controller.scram-sha-256.sasl.jaas.config"
    node.configure({key: node.settings[key].replace("node-secret", "typo")})
    cluster.leader().kill()
    [peer] = cluster.live_controllers()
    assert f"add --foreign {peer.address}" in refusal(node, lambda: rebuild(node))
    rebuild(node, "--foreign", peer.address).checked()


def test_silent_address_and_another_cluster_do_not_block_a_rebuild(make_cluster):
    cluster, other = (make_cluster([Kind.KEELSON], voters=Voters.STANDALONE) for _ in range(2))
    cluster.start()
    other.start()
    [node] = cluster.nodes
    node.stop()
    with socket.create_server(("127.0.0.1", silent := free_ports(1)[0])):
        servers = f"{node.address},{other.nodes[0].address},127.0.0.1:{silent}"
        node.configure({"controller.quorum.bootstrap.servers": servers})
        rebuild(node).checked()
    cluster.start()


def test_rebuild_from_a_stale_directory_asks_the_brokers(make_cluster):
    cluster = make_cluster([Kind.KEELSON] * 3)
    broker = cluster.add_broker(SMALL_BROKER, Kind.KEELSON)
    cluster.start()
    node = cluster.followers()[0]
    node.stop()
    orders = new_partition(cluster, "orders")
    orders.write(b"kept")
    for other in cluster.live_controllers():
        other.kill()
    assert "--accept-data-loss" in refusal(node, lambda: rebuild(node))
    plan = keelson("recover", "rebuild", "-c", node.config, "--from", node.data).checked()
    assert "Running brokers have the topics orders" in plan
    rebuild(node, "--from", broker.data).checked()
    cluster.start([node])
    assert orders.values() == [b"kept"]


def test_new_addresses_must_be_those_of_a_running_quorum(make_cluster):
    cluster, node = with_one_stopped(make_cluster, voters=Voters.INITIAL_CONTROLLERS)
    wrong = {each.id: each.address for each in cluster.nodes}
    wrong[cluster.leader().id] = f"127.0.0.1:{free_ports(1)[0]}"
    voters = ",".join(f"{node_id}@{address}" for node_id, address in wrong.items())
    command = ("recover", "set-endpoints", "-c", node.config, "--voters", voters, "--execute")
    assert "the quorum is alive" in refusal(node, lambda: keelson(*command))


def test_format_founds_no_quorum_beside_a_running_one(make_cluster):
    cluster = make_cluster([Kind.KEELSON] * 3, voters=Voters.INITIAL_CONTROLLERS)
    *early, node = cluster.nodes
    first_voters = ",".join(f"{n.id}@{n.address}:{n.directory_id()}" for n in cluster.nodes)
    new_voters = ",".join(f"{n.id}@{n.address}:{random_uuid()}" for n in cluster.nodes)

    def format_anew(*flags):
        shutil.rmtree(node.data, ignore_errors=True)
        return keelson("storage", "format", "-c", node.config, "-t", cluster.id, *flags)

    cluster.start(early)
    for flags in (["--standalone"], ["--initial-controllers", new_voters]):
        assert "a second quorum" in format_anew(*flags).stderr and not node.data.exists()
    format_anew("--initial-controllers", first_voters).checked()  # It is only late.
    cluster.start()
    wait_for("its registration", lambda: node.id in cluster.leader().members(CONTROLLERS))

    node.stop()
    refused = format_anew("--initial-controllers", first_voters).stderr
    assert "vote without the log" in refused and "give --no-initial-controllers" in refused
    format_anew("--no-initial-controllers").checked()
    cluster.start()
    [remove] = commands_in(remedies(wait_for_status(cluster, 1, "new_disk"))["new_disk"], cluster)
    keelson(*remove).checked()
    through = ("--bootstrap-controller", cluster.leader().address, "--command-config", node.config)
    keelson("metadata-quorum", *through, "add-controller").checked()
    wait_for_status(cluster, 0)
