"""Controllers that were formatted again erase nothing that another node still has."""

import shutil
import time

import pytest

from tests.cluster.harness.cluster import Voters
from tests.cluster.harness.node import Kind
from tests.cluster.harness.programs import keelson
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only


def format_again(cluster, node, *flags):
    node.kill()
    shutil.rmtree(node.data)
    keelson("storage", "format", "-t", cluster.id, "-c", node.config, *flags).checked()


def log_of(node):
    return b"".join(file.read_bytes() for file in node.segments())


@pytest.mark.parametrize(
    ("voters", "stale_kind"),
    [
        (Voters.STATIC, Kind.KEELSON),
        (Voters.INITIAL_CONTROLLERS, Kind.KEELSON),
        (Voters.STATIC, Kind.KAFKA),
    ],
)
def test_voter_with_a_new_disk_helps_no_stale_one_to_win(make_cluster, voters, stale_kind):
    cluster = make_cluster([Kind.KEELSON, Kind.KEELSON, stale_kind], voters=voters)
    whole, wiped, stale = cluster.controllers
    cluster.start([whole, wiped])
    cluster.start()
    stale.kill()
    cluster.write("precious")
    whole.kill()
    # The list gives the new disk the old one's id.
    first = ",".join(f"{n.id}@{n.address}:{n.directory_id()}" for n in cluster.controllers)
    format_again(cluster, wiped, *([] if voters == Voters.STATIC else ["-I", first]))

    wiped.start()
    stale.start()
    advice = "start a majority of voters that have their data"
    wait_for("the advice", lambda: advice in wiped.log() or stale.led_quorum())
    assert not stale.led_quorum()
    assert "still fetching" in keelson("storage", "verify", "-c", wiped.config).stdout

    cluster.start()
    wait_for("its vote", lambda: "this node may vote" in wiped.log_of_this_run())
    assert all(b"precious" in log_of(node) for node in cluster.controllers)
    whole.kill()
    cluster.write("with the new disk's vote")


def test_voter_with_a_new_disk_rejoins_kafkas_controllers(make_cluster):
    cluster = make_cluster([Kind.KAFKA, Kind.KAFKA, Kind.KEELSON])
    *kafkas, wiped = cluster.controllers
    cluster.start(kafkas)
    cluster.write("precious")
    cluster.start()
    assert b"precious" in log_of(wiped)
    wait_for("its vote", lambda: "this node may vote" in wiped.log())
    cluster.leader().stop()
    cluster.write("with the new disk's vote")


def test_old_cluster_is_given_up_by_formatting_every_node(make_quorum):
    cluster = make_quorum(3)
    broker = cluster.add_broker(kind=Kind.KEELSON)
    cluster.start()
    for node in cluster.controllers:
        node.kill()
    for node in cluster.controllers:
        format_again(cluster, node)
        node.start()
        wait_for("it to abstain", lambda n=node: "cluster is older" in n.log_of_this_run())
    assert f"Node {broker.id} shows" in cluster.controllers[0].log_of_this_run()

    for node in cluster.nodes:
        format_again(cluster, node)
    cluster.start()
    cluster.write("anew")


@pytest.mark.parametrize("kind", list(Kind))
def test_late_broker_keeps_its_copy_from_a_longer_log(make_cluster, kind):
    cluster = make_cluster([Kind.KEELSON], settings={"broker.session.timeout.ms": 1000})
    [controller] = cluster.controllers
    broker = cluster.add_broker({"broker.heartbeat.interval.ms": 100}, Kind.KEELSON)
    cluster.start()
    cluster.write("precious")
    wait_for("the broker's copy", lambda: b"precious" in log_of(broker))
    old = cluster.quorum()
    format_again(cluster, controller)
    broker.kill()
    copy = log_of(broker)

    controller.become(kind, [controller.config])
    cluster.start([controller])
    while cluster.quorum()["high_watermark"] < old["high_watermark"] + 20:
        cluster.write("newer")
    assert cluster.quorum()["leader_epoch"] == old["leader_epoch"]
    for _ in range(2):
        broker.start()
        wait_for("the advice", lambda: "recover inspect" in broker.log_of_this_run())
        time.sleep(0.2)
        broker.check_alive()
        assert log_of(broker) == copy
        broker.kill()

    broker.start()
    controller.stop()
    controller.become(Kind.KEELSON, [controller.config])
    keelson("recover", "inspect", broker.data).checked()
    rebuild = ("rebuild", "-c", controller.config, "--from", broker.data, "--execute")
    shutil.rmtree(controller.data)
    keelson("recover", *rebuild).checked()
    cluster.start()
    assert b"precious" in controller.snapshots()[-1].read_bytes()
