"""`keelson status` names each problem, and exits by the worst."""

import signal

import pytest

from tests.cluster.harness.cluster import Voters
from tests.cluster.harness.node import Kind
from tests.cluster.harness.partition import new_partition
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.programs import keelson
from tests.cluster.harness.terminal import Terminal
from tests.cluster.harness.waiting import wait_for
from tests.cluster.tools.advice import commands_in, status, wait_for_status

pytestmark = pytest.mark.keelson_only


def test_voters_go_down_one_by_one(make_cluster):
    cluster = make_cluster([Kind.KEELSON] * 3)
    cluster.start()
    leader, (first, second) = cluster.leader(), cluster.followers()
    report = wait_for_status(cluster, 0)
    assert (report["leader"], report["failuresTolerated"]) == (leader.id, 1)
    assert "3 of 3 up; the quorum can take 1 more failure\n" in status(cluster).checked()

    first.kill()
    report = wait_for_status(cluster, 1, "voter_down")
    assert [voter["id"] for voter in report["voters"] if not voter["up"]] == [first.id]
    assert report["failuresTolerated"] == 0

    leader.kill()
    alone = keelson("status", "--bootstrap-controller", second.address)
    assert alone.status == 2 and "1 of 3 controllers answer" in alone.stdout
    assert f"{second.address}: answers, in epoch {report['epoch']}" in alone.stdout
    second.kill()
    assert wait_for_status(cluster, 2, "unreachable")["health"] == "unknown"
    assert status(cluster).stdout.split()[:2] == ["Health", "unknown"]


def test_remedy_for_a_new_disk_works(make_cluster):
    cluster = make_cluster([Kind.KEELSON] * 4, voters=Voters.INITIAL_CONTROLLERS)
    cluster.start()
    wait_for_status(cluster, 0, "even_voters")
    cluster.replace_disk(cluster.followers()[0])
    cluster.start()
    remedy = wait_for_status(cluster, 1, "new_disk", "even_voters")["problems"][0]["remedy"]
    [words] = commands_in(remedy, cluster)
    keelson(*words).checked()
    wait_for_status(cluster, 0)
    assert '"User:ANONYMOUS" from 127.0.0.1: voter ' in cluster.leader().log()


def test_brokers_and_partitions_count(make_cluster):
    cluster = make_cluster([Kind.KEELSON] * 3, combined=True)
    lone = cluster.add_broker(kind=Kind.KEELSON)
    cluster.start()
    new_partition(cluster, "alone", [lone])
    new_partition(cluster, "shared", [lone, cluster.nodes[0]])
    assert wait_for_status(cluster, 0, "combined_roles")["brokers"] == {"active": 4, "fenced": 0}
    lone.kill()
    kinds = ("combined_roles", "broker_down", "offline_partitions", "under_replicated")
    assert wait_for_status(cluster, 1, *kinds)["partitions"] == {
        "total": 2,
        "offline": 1,
        "underReplicated": 1,
    }
    told = keelson("history", "--dir", cluster.leader().data, "--broker", lone.id).checked()
    assert f" shared-0 leader {lone.id} → 1: broker {lone.id} was fenced\n" in told


def test_dead_registration_that_blocks_an_upgrade_is_named(make_cluster):
    cluster = make_cluster([Kind.KEELSON], format_flags=["--release-version", "3.6"])
    cluster.start()
    [node] = cluster.controllers
    old = {
        "broker_id": 7,
        "cluster_id": cluster.id,
        "listeners": [{"name": "PLAINTEXT", "host": "127.0.0.1", "port": node.port}],
        "features": [
            {"name": "metadata.version", "min_supported_version": 1, "max_supported_version": 14}
        ],
    }
    assert node.ask("BrokerRegistration", old)["error_code"] == 0
    upgrade = ("features", "--bootstrap-controller", node.address, "upgrade", "--metadata", "4.0")
    assert keelson(*upgrade).status == 1
    problem = wait_for_status(cluster, 1, "broker_down", "blocks_upgrade")["problems"][1]
    assert "broker 7" in problem["text"] and "3.6-IV2" in problem["text"]
    keelson("cluster", "unregister", "--id", 7, "-C", node.address).checked()
    keelson(*upgrade).checked()


def test_watch_follows_a_leader_that_hands_over_until_it_flaps(make_cluster):
    cluster = make_cluster([Kind.KEELSON] * 3)
    cluster.start()
    with Terminal("status", "--watch", "--bootstrap-controller", cluster.leader().address) as watch:
        for _ in range(4):
            old = cluster.leader()
            watch.read_until(f"Leader      {old.id},")
            old.signal(signal.SIGUSR1)
            wait_for("a successor", lambda old=old: cluster.leader() is not old)
            cluster.wait_until_caught_up()
            assert f"ms after leader {old.id} resigned" in cluster.leader().log()
        watch.read_until("The leader is flapping")
    wait_for_status(cluster, 0, "flapping")


def test_a_voter_is_shown_on_the_listener_that_was_asked(make_cluster):
    [admin] = (f"127.0.0.1:{port}" for port in free_ports(1))
    cluster = make_cluster([Kind.KEELSON], voters=Voters.STANDALONE)
    [node] = cluster.nodes
    node.configure(
        {
            "listeners": f"CONTROLLER://{node.address},ADMIN://{admin}",
            "controller.listener.names": "CONTROLLER,ADMIN",
        }
    )
    cluster.start()
    cluster.write("after the voter's listeners")
    for address in (node.address, admin):
        shown = keelson("status", "--bootstrap-controller", address).checked()
        assert [each for each in (node.address, admin) if each in shown] == [address]
