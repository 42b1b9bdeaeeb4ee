"""Snapshots bound the disk, and bring new and far-behind nodes of either kind up to date."""

import pytest

from tests.cluster.harness.cluster import SMALL_BROKER, Voters
from tests.cluster.harness.long_log import (
    CLIENTS,
    RETENTION,
    SMALL_LOG,
    log_start,
    move_log_on,
    write_log,
)
from tests.cluster.harness.node import Kind
from tests.cluster.harness.state import FREQUENT_SNAPSHOTS, offset_of, states
from tests.cluster.harness.voters import add, remove
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only

PIECE = 1000
IN_PIECES = FREQUENT_SNAPSHOTS | {"controller.quorum.fetch.snapshot.max.bytes": PIECE}


def disk_use(node):
    try:
        return sum(file.stat().st_size for file in node.metadata_folder.iterdir())
    except FileNotFoundError:
        return disk_use(node)  # A file was deleted under us.


def assert_same_state(cluster, nodes):
    expected, *others = states(cluster, [cluster.leader(), *nodes])
    assert expected.clients_with_quotas() >= CLIENTS
    for state in others:
        assert state.records("CLIENT_QUOTA_RECORD") == expected.records("CLIENT_QUOTA_RECORD")


def test_disk_stays_bounded_and_a_restart_comes_back_whole(make_quorum):
    cluster = make_quorum(3, settings=SMALL_LOG | {"metadata.log.max.snapshot.interval.ms": 0})
    cluster.start()
    cluster.write("written-once")
    for _ in range(3):
        write_log(cluster, 3 * RETENTION)
        wait_for("retention", lambda: max(map(disk_use, cluster.controllers)) < 1.5 * RETENTION)

    for node in cluster.controllers:
        node.kill()
    for node in cluster.controllers:
        assert "written-once" not in cluster.agent.dump(node.segments())
        node.configure(FREQUENT_SNAPSHOTS)
    cluster.start()
    for state in states(cluster, cluster.controllers):
        assert state.clients_with_quotas() == CLIENTS | {"written-once"}


@pytest.mark.parametrize("voters", [Voters.STATIC, Voters.INITIAL_CONTROLLERS])
def test_nodes_of_each_kind_catch_up_from_our_snapshot(make_cluster, voters):
    cluster = make_cluster([Kind.KEELSON] * 4 + [Kind.KAFKA], voters=voters, settings=IN_PIECES)
    majority = cluster.controllers[:3]
    for node in cluster.controllers[:4]:
        node.configure(SMALL_LOG)
    cluster.add_broker(SMALL_BROKER | IN_PIECES)
    latecomers = [node for node in cluster.nodes if node not in majority]
    cluster.start(majority)

    # The latecomers are new in the first round, and far behind in the second.
    for _ in range(2):
        missed = move_log_on(cluster, majority)
        cluster.start()
        assert all(log_start(node) > missed for node in latecomers)
        assert_same_state(cluster, latecomers)
        for node in latecomers:
            node.kill()
        cluster.write("alone")


def test_we_catch_up_from_kafkas_snapshot(make_cluster):
    """Kafka trims its log only once a minute, so it is given a late start by a snapshot of ours."""
    kinds = [Kind.KEELSON, Kind.KAFKA, Kind.KEELSON]
    cluster = make_cluster(kinds, voters=Voters.STANDALONE, settings=IN_PIECES)
    founder, java, latecomer = cluster.controllers
    founder.configure(SMALL_LOG)
    cluster.start([founder, latecomer])
    latecomer.kill()
    missed = move_log_on(cluster, [founder])
    cluster.start([java])
    assert log_start(java) > missed
    add(cluster, java).checked()
    remove(cluster, founder.id, founder.directory_id()).checked()
    founder.stop()

    assert cluster.write("by-kafka") is java
    written = cluster.quorum()["high_watermark"]
    wait_for("Kafka's snapshot", lambda: offset_of(java.snapshots()[-1]) >= written)
    assert java.snapshots()[-1].stat().st_size > 10 * PIECE

    # The latecomer is far behind in the first round, and new in the second.
    for _ in range(2):
        cluster.start([latecomer])
        assert log_start(latecomer) >= written
        assert_same_state(cluster, [latecomer])
        cluster.replace_disk(latecomer)
