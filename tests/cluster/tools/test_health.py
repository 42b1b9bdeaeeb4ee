"""`keelson status` exits 0 only on fresh evidence."""

import json
import shlex
import shutil
from string import Template

import pytest

from tests.cluster.harness.background import Background
from tests.cluster.harness.cluster import SMALL_BROKER, Voters, addresses
from tests.cluster.harness.node import Kind
from tests.cluster.harness.programs import ROOT, keelson, run
from tests.cluster.harness.runbook import commands
from tests.cluster.tools.advice import remedies, status, wait_for_status

pytestmark = pytest.mark.keelson_only


def restart_as_documented(cluster, node):
    """Gives whether it came to stop the node."""
    variables = {
        "CONTROLLERS": addresses(cluster.controllers),
        "CONFIG": node.config,
        "PID": node.pid,
    }
    for command in commands("Rolling restarts", ROOT / "docs" / "operations.md"):
        match shlex.split(Template(command).substitute(variables)):
            case ["kill", *words]:
                run("sh", "-c", shlex.join(["kill", *words])).checked()
                node.wait()
            case ["keelson", "start", _]:
                node.start()
            case ["keelson", *words]:
                if keelson(*words).status != 0:
                    return False
    return True


def test_rolling_restart_ends_at_the_first_node_that_does_not_come_back(make_cluster):
    cluster = make_cluster([Kind.KEELSON] * 3)
    cluster.start()
    first, *others = [*cluster.followers(), cluster.leader()]
    assert restart_as_documented(cluster, first)
    wait_for_status(cluster, 0)

    # A typo that only a start finds.
    for node in cluster.nodes:
        node.configure({"log.dirs": f"{node.data}x"})
    assert restart_as_documented(cluster, first)
    assert first.wait() == 1
    assert not restart_as_documented(cluster, others[0])
    cluster.write("the other two go on")


def test_broker_that_has_just_hung_is_not_healthy(make_cluster):
    cluster = make_cluster([Kind.KEELSON])
    broker = cluster.add_broker(SMALL_BROKER, Kind.KEELSON)
    cluster.start()
    status(cluster).checked()
    broker.pause()
    output = status(cluster, "--json")
    assert (output.status, list(remedies(json.loads(output.stdout)))) == (1, ["broker_silent"])


class StuckReplica(Background):
    """Fetches the start of the log again and again."""

    def __init__(self, cluster, node_id):
        super().__init__(self._fetch)
        wanted = {"partition": 0, "current_leader_epoch": cluster.quorum()["leader_epoch"]}
        wanted |= {"fetch_offset": 0, "last_fetched_epoch": 0}
        self._leader = cluster.leader()
        self._request = {
            "replica_state": {"replica_id": node_id},
            "max_bytes": 1,
            "topics": [{"topic_id": (1).to_bytes(16), "partitions": [wanted]}],
        }

    def _fetch(self):
        while not self._done.wait(0.05):
            self._leader.ask("Fetch", self._request)


def test_fetching_is_not_enough(make_cluster):
    cluster = make_cluster([Kind.KEELSON] * 3)
    cluster.start(cluster.nodes[:2])
    with StuckReplica(cluster, 3), StuckReplica(cluster, 101):
        report = wait_for_status(cluster, 1, "voter_behind", "voter_unreachable", "not_registered")
    assert report["failuresTolerated"] == 0


def test_two_quorums_with_one_id_are_not_healthy(make_cluster):
    cluster, twin = (make_cluster([Kind.KEELSON], voters=Voters.STANDALONE) for _ in range(2))
    [ours], [other] = cluster.nodes, twin.nodes
    both = ("status", "--bootstrap-controller", f"{ours.address},{other.address}")
    cluster.start()
    twin.start()
    keelson(*both).checked()

    other.stop()
    shutil.rmtree(other.data)
    keelson("storage", "format", "-c", other.config, "-t", cluster.id, "--standalone").checked()
    twin.start()
    output = keelson(*both)
    assert output.status == 1 and f"node 1 leads it at {other.address}" in output.stdout
    other.stop()
    keelson(*both).checked()


def listen_elsewhere(node):
    """It goes on advertising the port that it has left."""
    node.configure({"advertised.listeners": f"CONTROLLER://{node.address}"})
    node.move()


def test_voter_that_cannot_be_called_is_no_reserve(make_cluster):
    cluster = make_cluster([Kind.KEELSON] * 3, voters=Voters.INITIAL_CONTROLLERS)
    *sound, hidden = cluster.nodes
    listen_elsewhere(hidden)
    cluster.start(sound)
    cluster.start()
    report = wait_for_status(cluster, 1, "voter_unreachable")
    assert report["failuresTolerated"] == 0 and all(voter["up"] for voter in report["voters"])

    assert "Correct its advertised.listeners" in remedies(report)["voter_unreachable"]
    hidden.stop()
    hidden.configure({"advertised.listeners": None})
    cluster.start()
    assert wait_for_status(cluster, 0)["failuresTolerated"] == 1
    cluster.leader().kill()
    cluster.write("after that failure")


def test_addresses_that_are_all_out_of_reach_blame_no_voter(make_cluster):
    cluster = make_cluster([Kind.KEELSON], voters=Voters.STANDALONE)
    listen_elsewhere(cluster.nodes[0])
    cluster.start()
    wait_for_status(cluster, 0, "addresses_unchecked")
