"""Controllers alone: elections and commits."""

import signal

import pytest

from tests.cluster.harness.cluster import Voters
from tests.cluster.harness.endpoint import set_quota
from tests.cluster.harness.errors import NOT_CONTROLLER
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.wire import Connection


def assert_all_logs_hold(cluster, markers, absent=()):
    cluster.start()
    for node in cluster.controllers:
        node.kill()  # So that no file grows while Kafka's tool reads it.
    for node in cluster.controllers:
        log = cluster.agent.dump(node.segments())
        assert [m for m in [*markers, *absent] if f'"{m}"' in log] == markers, node.name


@pytest.mark.parametrize(
    ("size", "voters"),
    [
        (1, Voters.STATIC),
        (1, Voters.STANDALONE),
        (3, Voters.STATIC),
        (3, Voters.INITIAL_CONTROLLERS),
        (5, Voters.STATIC),
        (5, Voters.INITIAL_CONTROLLERS),
    ],
)
def test_quorum_commits_with_a_majority_and_only_then(make_quorum, size, voters):
    cluster = make_quorum(size, voters=voters)
    cluster.start()
    assert len(cluster.quorum()["current_voters"]) == size
    markers = [f"with-{lost}-lost" for lost in range(size // 2 + 1)]
    for marker in markers:
        cluster.write(marker).kill()
    assert not any(n.commits("minority", timeout=2) for n in cluster.controllers if n.started)

    cluster.start()
    cluster.write("restored")
    assert_all_logs_hold(cluster, [*markers, "restored"], absent=["minority"])


@pytest.mark.parametrize(
    "fast", ["true", pytest.param("false", marks=pytest.mark.keelson_only)], ids="fast={}".format
)
def test_leader_is_replaced_however_it_fails(make_quorum, fast):
    settings = {} if fast == "true" else {"keelson.quorum.fast.failover.enable": fast}
    cluster = make_quorum(3, settings=settings)
    failures = ["kill", "stop", "pause"]
    for failure in failures:
        cluster.start()
        before = cluster.quorum()
        getattr(cluster.node(before["leader_id"]), failure)()
        assert cluster.write(failure).id != before["leader_id"]
        assert cluster.quorum()["leader_epoch"] > before["leader_epoch"]
    assert_all_logs_hold(cluster, failures)


def test_paused_leader_cannot_commit_when_it_resumes(make_quorum):
    cluster = make_quorum(3)
    cluster.start()
    old_leader = cluster.write("before")
    with Connection(old_leader.port) as connection:
        connection.call("AlterClientQuotas", set_quota("connected"))
        old_leader.pause()
        cluster.write("meanwhile")
        # The request waits in the socket, to be read by a node that still believes it leads.
        connection.send("AlterClientQuotas", set_quota("stale"))
        old_leader.resume()
        assert connection.receive("AlterClientQuotas")["entries"][0]["error_code"] == NOT_CONTROLLER
    cluster.write("after")
    assert_all_logs_hold(cluster, ["before", "meanwhile", "after"], absent=["stale"])


def test_leader_without_followers_steps_down(make_quorum):
    cluster = make_quorum(3)
    cluster.start()
    leader = cluster.write("before")
    for follower in cluster.followers():
        follower.pause()
    assert not leader.commits("alone")
    wait_for("the leader to resign", lambda: leader.led_quorum() is None)


@pytest.mark.keelson_only
@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT], ids=lambda how: how.name)
def test_stop_exits_with_zero_in_every_role(make_quorum, how):
    cluster = make_quorum(3)
    cluster.start()
    leader, (first, second) = cluster.leader(), cluster.followers()
    assert [node.stop(how) for node in (first, leader, second)] == [0, 0, 0]
