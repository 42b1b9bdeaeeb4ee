"""A cluster climbs through every metadata.version while Java nodes replay its log."""

import re

from tests.cluster.harness.cluster import SMALL_BROKER
from tests.cluster.harness.endpoint import CONTROLLERS
from tests.cluster.harness.node import Kind
from tests.cluster.harness.state import FREQUENT_SNAPSHOTS, states
from tests.cluster.harness.topics import create
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.writes import Writes

OLDEST, LATEST = 7, 33  # 3.3-IV3 and 4.4-IV2
# The first levels with SCRAM, with log directories and with eligible leader replicas.
SCRAM, DIRECTORIES, ELR = 11, 17, 23


def upgrade(cluster, feature, level):
    cluster.tool("features", "upgrade", "--feature", f"{feature}={level}").checked()


def add_scram_user(cluster):
    credential = "SCRAM-SHA-256=[password=secret]"
    return cluster.tool("configs", "--alter", "--user", "alice", "--add-config", credential)


def wait_for_agreement(cluster):
    """Nodes may differ for a moment, because they register again after an upgrade."""

    def agreed():
        first, *others = states(cluster, cluster.nodes)
        return all(other.records() == first.records() for other in others) and first

    return wait_for("every node to have the same state", agreed)


def test_upgrade_from_the_oldest_level_to_the_latest(make_cluster, kind):
    cluster = make_cluster(
        [kind, kind, Kind.KAFKA],
        settings=FREQUENT_SNAPSHOTS,
        format_flags=["--release-version", "3.3-IV3"],
    )
    cluster.add_broker(SMALL_BROKER | FREQUENT_SNAPSHOTS)
    ours = cluster.controllers[:2]
    cluster.start(ours)  # So that one of these leads.
    cluster.start()
    create(cluster, f"level-{OLDEST}")
    wait_for_agreement(cluster)

    for levels in [range(OLDEST + 1, DIRECTORIES), range(DIRECTORIES, LATEST + 1)]:
        with Writes(cluster) as writes:
            for level in levels:
                upgrade(cluster, "metadata.version", level)
                create(cluster, f"level-{level}")
                if level in (SCRAM - 1, SCRAM):
                    assert (add_scram_user(cluster).status == 0) == (level == SCRAM)
                if level == ELR:
                    upgrade(cluster, "eligible.leader.replicas.version", 1)
            next(node for node in cluster.followers() if node in ours).stop()
            cluster.start()
            writes.check_nothing_lost()
        state = wait_for_agreement(cluster)

    assert len(state.records("TOPIC_RECORD")) == LATEST - OLDEST + 1
    features = cluster.tool("features", "describe").checked()
    assert re.search(r"metadata\.version.*FinalizedVersionLevel: 4\.4-IV2", features)
    wait_for(
        "the controllers to register",
        lambda: len(cluster.leader().members(CONTROLLERS)) == len(cluster.controllers),
    )
