"""`add-controller` and `remove-controller` do all that they say or nothing, and say which."""

import contextlib
import socket
import struct

import pytest

from tests.cluster.harness.background import Background
from tests.cluster.harness.cluster import Voters, addresses
from tests.cluster.harness.endpoint import CONTROLLERS
from tests.cluster.harness.node import Kind, random_uuid
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.programs import keelson
from tests.cluster.harness.waiting import wait_for
from tests.cluster.tools.advice import commands_in, remedies, status, wait_for_status

pytestmark = pytest.mark.keelson_only

ADD_RAFT_VOTER, REMOVE_RAFT_VOTER = 80, 81
OLD_RELEASE = ["--release-version", "4.0"]


def quorum(cluster, *words):
    live = addresses(cluster.live_controllers())
    return keelson("metadata-quorum", "--bootstrap-controller", live, *words)


def add(node):
    return ("--command-config", node.config, "add-controller")


def remove(node):
    return ("remove-controller", "-i", node.id, "-d", node.directory_id())


def refusal(output):
    assert (output.status, output.stdout) == (1, "")
    return output.stderr


def test_dry_run_fails_where_the_change_would(make_cluster):
    cluster = make_cluster([Kind.KEELSON] * 3, voters=Voters.STANDALONE)
    voter, observer, absent = cluster.nodes
    [stranger] = make_cluster([Kind.KEELSON] * 4, voters=Voters.STANDALONE).nodes[3:]
    cluster.start([voter, observer])
    for words, reason in [
        (remove(observer), "is not a voter"),
        (("remove-controller", "-i", voter.id, "-d", random_uuid()), voter.directory_id()),
        (remove(voter), "the last voter"),
        (add(voter), "a voter already"),
        (add(absent), "does not fetch"),
        (add(stranger), f'this is "{cluster.id}"'),
    ]:
        assert reason in refusal(quorum(cluster, *words, "--dry-run"))
    quorum(cluster, *add(observer), "--dry-run").checked()
    assert list(cluster.voters()) == [voter.id]


def test_static_voters_are_told_how_to_become_dynamic(make_cluster):
    cluster = make_cluster([Kind.KEELSON] * 2)
    cluster.start()
    leaving = remove(cluster.followers()[0])
    [(command, *words)] = commands_in(refusal(quorum(cluster, *leaving, "--dry-run")), cluster)
    upgrade = (command, "--bootstrap-controller", cluster.leader().address, *words)
    wait_for("the voters to introduce themselves", lambda: keelson(*upgrade).status == 0)
    quorum(cluster, *leaving).checked()


def test_quorum_that_kafka_leads_is_protected_too(make_cluster):
    kinds = [Kind.KAFKA, Kind.KEELSON, Kind.KEELSON]
    cluster = make_cluster(kinds, voters=Voters.STANDALONE, format_flags=OLD_RELEASE)
    leader, live, dead = cluster.nodes
    cluster.start()
    for node in (live, dead):
        quorum(cluster, *add(node)).checked()
    wait_for("its registration", lambda: dead.id in leader.members(CONTROLLERS))
    assert cluster.leader() is leader

    # Kafka still holds its last fetch, and will date that from the answer.
    dead.kill()
    assert f"Voter {dead.id} is down" in status(cluster).stdout
    rebuild = keelson("recover", "rebuild", "-c", dead.config, "--from", dead.data, "--execute")
    assert f"leads it at {leader.address}" in refusal(rebuild)
    assert f"these voters are down: {dead.id};" in refusal(quorum(cluster, *remove(live)))
    quorum(cluster, *remove(dead), "--unregister").checked()
    wait_for("it to be unlisted", lambda: dead.id not in leader.members(CONTROLLERS))
    quorum(cluster, *remove(live)).checked()
    keelson(
        "features", "--bootstrap-controller", leader.address, "upgrade", "--metadata", "4.4"
    ).checked()


@pytest.mark.parametrize("flags", [[], OLD_RELEASE])
def test_leader_is_removed_and_unregistered(make_cluster, flags):
    cluster = make_cluster(
        [Kind.KEELSON] * 3, voters=Voters.INITIAL_CONTROLLERS, format_flags=flags
    )
    cluster.start()
    leader = cluster.leader()
    output = quorum(cluster, *remove(leader), "--unregister")
    assert f"Unregistered KRaft controller {leader.id}" in output.checked()
    assert leader.id not in cluster.voters()

    wait_for("it to register again", lambda: leader.id in cluster.leader().members(CONTROLLERS))
    leader.stop()
    [unregister] = commands_in(output.stderr, cluster)
    keelson(*unregister).checked()
    assert leader.id not in cluster.leader().members(CONTROLLERS)
    assert "is not registered" in refusal(keelson(*unregister))


def test_dead_controller_that_blocks_an_upgrade_is_unregistered(make_cluster):
    cluster = make_cluster([Kind.KEELSON], format_flags=OLD_RELEASE)
    cluster.start()
    [node] = cluster.nodes
    old = {
        "controller_id": 7,
        "listeners": [{"name": "CONTROLLER", "host": "127.0.0.1", "port": free_ports(1)[0]}],
        "features": [
            {"name": "metadata.version", "min_supported_version": 7, "max_supported_version": 25}
        ],
    }
    assert node.ask("ControllerRegistration", old)["error_code"] == 0
    upgrade = ("features", "--bootstrap-controller", node.address, "upgrade", "--metadata", "4.4")
    assert keelson(*upgrade).status == 1
    advice = remedies(wait_for_status(cluster, 0, "blocks_upgrade"))["blocks_upgrade"]
    [unregister] = commands_in(advice, cluster)
    assert "is a voter" in refusal(keelson(*unregister[:-1], node.id))
    keelson(*unregister).checked()
    wait_for_status(cluster, 0)
    keelson(*upgrade).checked()


class HangUp(Background):
    """Passes requests on to a port, but hangs up in place of the first answer to one API.

    If there is an `instead`, that runs, and the request is lost too.
    """

    def __init__(self, port, api_key, instead=None):
        super().__init__(self._serve)
        self.address = f"127.0.0.1:{(own := free_ports(1)[0])}"
        self._server = socket.create_server(("127.0.0.1", own))
        self._server.settimeout(0.05)
        self._port, self._api_key, self._instead = port, api_key, instead
        self.was_lost = False

    def _serve(self):
        with self._server:
            while not self._done.is_set():
                with contextlib.suppress(TimeoutError):
                    self._relay(self._server.accept()[0])

    def _relay(self, caller):
        with caller, socket.create_connection(("127.0.0.1", self._port)) as node:
            while request := self._frame(caller):
                is_due = (
                    struct.unpack_from(">h", request, 4)[0] == self._api_key and not self.was_lost
                )
                self.was_lost |= is_due
                if is_due and self._instead:
                    self._instead()
                    return
                node.sendall(request)
                answer = self._frame(node)
                if is_due:
                    return
                caller.sendall(answer)

    @staticmethod
    def _frame(source):
        size = source.recv(4, socket.MSG_WAITALL)
        return size and size + source.recv(int.from_bytes(size), socket.MSG_WAITALL)


def test_change_whose_answer_is_lost_is_a_success(make_cluster):
    """To the command, that is a leader which dies just after the change."""
    cluster = make_cluster([Kind.KEELSON] * 2, voters=Voters.STANDALONE, combined=True)
    cluster.start()
    first, second = cluster.nodes
    for api_key, words, voters in [
        (ADD_RAFT_VOTER, add(second), [1, 2]),
        (REMOVE_RAFT_VOTER, remove(second), [1]),
    ]:
        with HangUp(first.broker.port, api_key) as proxy:
            keelson("metadata-quorum", "--bootstrap-server", proxy.address, *words).checked()
        assert proxy.was_lost and list(cluster.voters()) == voters


def test_removal_is_checked_again_before_it_is_repeated(make_cluster):
    cluster = make_cluster([Kind.KEELSON] * 3, voters=Voters.INITIAL_CONTROLLERS, combined=True)
    cluster.start()
    leaving, dying = cluster.followers()
    with HangUp(cluster.leader().broker.port, REMOVE_RAFT_VOTER, dying.kill) as proxy:
        output = keelson("metadata-quorum", "--bootstrap-server", proxy.address, *remove(leaving))
    assert f"these voters are down: {dying.id};" in refusal(output)
    cluster.write("the quorum goes on")
