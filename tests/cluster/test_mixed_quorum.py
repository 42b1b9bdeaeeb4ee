"""Controllers of both kinds elect each other."""

import pytest

from tests.cluster.harness.cluster import Voters
from tests.cluster.harness.node import Kind
from tests.cluster.harness.programs import KAFKA_VERSION
from tests.cluster.harness.state import FREQUENT_SNAPSHOTS
from tests.cluster.harness.writes import Writes

pytestmark = pytest.mark.keelson_only


def hand_leadership_to(cluster, winner, failure):
    """The third voter is given a shorter log, so it can only vote for the winner."""
    leader = cluster.leader()
    [voter] = [node for node in cluster.followers() if node is not winner]
    voter.kill()
    cluster.write(f"unknown-to-{voter.id}")
    getattr(leader, failure)()
    cluster.start([voter])
    assert cluster.leader() is winner
    cluster.start()


@pytest.mark.parametrize(
    ("release", "voters"), [(KAFKA_VERSION, Voters.STATIC), ("3.9.1", Voters.INITIAL_CONTROLLERS)]
)
def test_each_kind_wins_with_the_vote_of_the_other(make_cluster, release, voters):
    kinds = [Kind.KEELSON, Kind.KEELSON, Kind.KAFKA]
    flags = ["--release-version", release.rpartition(".")[0]]
    cluster = make_cluster(
        kinds, voters=voters, settings=FREQUENT_SNAPSHOTS, release=release, format_flags=flags
    )
    *ours, java = cluster.controllers
    cluster.start(ours)
    cluster.start()
    with Writes(cluster) as writes:
        [follower] = [node for node in ours if node is not cluster.leader()]
        hand_leadership_to(cluster, follower, "stop")
        writes.wait_for_flow()
        hand_leadership_to(cluster, java, "kill")
        writes.wait_for_flow()
        java.pause()
        writes.wait_for_flow()
        cluster.start()
        writes.check_nothing_lost()
