"""The voter set changes, by Kafka's own tools, while writes flow."""

import pytest

from tests.cluster.harness.cluster import SMALL_BROKER, Voters, only_bootstrap_servers
from tests.cluster.harness.node import Kind
from tests.cluster.harness.state import FREQUENT_SNAPSHOTS
from tests.cluster.harness.voters import add, remove
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.writes import Writes


@pytest.fixture
def make_mix(make_cluster, kind):
    """In the pattern, J is a Java controller and K is one of the kind under test."""

    def make(pattern, voters, settings=None):
        kinds = [Kind.KAFKA if letter == "J" else kind for letter in pattern]
        return make_cluster(kinds, voters=voters, settings=FREQUENT_SNAPSHOTS | (settings or {}))

    return make


def keys(nodes):
    return {node.id: node.directory_id() for node in nodes}


@pytest.mark.parametrize("pattern", ["KKKKK", "KJKKK", "JKKKK"])
def test_quorum_grows_to_five_and_shrinks_to_three(make_mix, pattern):
    cluster = make_mix(pattern, Voters.STANDALONE)
    if "J" not in pattern:
        cluster.add_broker(SMALL_BROKER)
    cluster.start()
    voters = cluster.controllers[:1]
    with Writes(cluster) as writes:
        for node in cluster.controllers[1:]:
            assert cluster.voters() == keys(voters)
            add(cluster, node).checked()
            voters.append(node)
            writes.wait_for_flow()
        assert cluster.voters() == keys(cluster.controllers)

        for remove_leader in (False, True):
            leader = cluster.leader()
            node = leader if remove_leader else [v for v in voters if v is not leader][-1]
            remove(cluster, node.id, node.directory_id()).checked()
            voters.remove(node)
            wait_for("a leader among the rest", lambda: cluster.leader() in voters)
            assert cluster.voters() == keys(voters)
            writes.check_nothing_lost()  # The removed node still follows, as an observer.
            node.stop()

        # Two of the five that there were would be no majority.
        cluster.leader().kill()
        writes.check_nothing_lost()


def test_impossible_changes_are_refused(make_mix):
    cluster = make_mix("KK", Voters.STANDALONE)
    voter, observer = cluster.controllers
    cluster.start()
    for error, output in [
        ("DuplicateVoter", add(cluster, voter)),
        ("VoterNotFound", remove(cluster, observer.id, observer.directory_id())),
        ("VoterNotFound", remove(cluster, voter.id, observer.directory_id())),
        ("VoterNotFound", remove(cluster, voter.id, voter.directory_id())),
    ]:
        assert output.status == 1
        assert f"{error}Exception" in output.stderr
    assert cluster.voters() == keys([voter])


@pytest.mark.keelson_only
def test_live_voter_stays_while_another_is_down(make_mix):
    cluster = make_mix("KKK", Voters.INITIAL_CONTROLLERS)
    cluster.start()
    live, down = cluster.followers()
    down.kill()
    refusal = remove(cluster, live.id, live.directory_id())
    assert f"Start or remove the voters that are down first: {down.id}." in refusal.stderr
    assert cluster.voters() == keys(cluster.controllers)

    for node in (down, live):
        remove(cluster, node.id, node.directory_id()).checked()
    cluster.write("alone")


def test_voter_with_a_wiped_disk_is_replaced(make_mix):
    cluster = make_mix("KKK", Voters.INITIAL_CONTROLLERS)
    cluster.start()
    with Writes(cluster) as writes:
        writes.wait_for_flow()
        node, before = cluster.leader(), cluster.voters()
        cluster.replace_disk(node)
        cluster.start()
        writes.wait_for_flow()
        assert cluster.voters() == before != keys(cluster.controllers)

        remove(cluster, node.id, before[node.id]).checked()
        add(cluster, node).checked()
        assert cluster.voters() == keys(cluster.controllers)
        # Now there is no majority without it.
        next(other for other in cluster.controllers if other is not node).kill()
        writes.check_nothing_lost()


@pytest.mark.parametrize("pattern", ["KJK", "JKK"])
def test_controllers_join_by_themselves(make_mix, pattern):
    cluster = make_mix(pattern, Voters.STANDALONE, {"controller.quorum.auto.join.enable": "true"})

    def all_vote():
        return cluster.voters() == keys(cluster.controllers)

    cluster.start()
    with Writes(cluster) as writes:
        wait_for("all to join", all_vote)
        cluster.replace_disk(cluster.controllers[-1])
        cluster.start()
        wait_for("the new disk to take the place of the old", all_vote)
        writes.check_nothing_lost()


@pytest.mark.parametrize("pattern", ["KKK", "KKJ", "JJK"])
def test_static_quorum_becomes_dynamic(make_mix, pattern):
    cluster = make_mix(pattern, Voters.STATIC)
    if "J" not in pattern:
        cluster.add_broker(SMALL_BROKER)
    cluster.start(cluster.controllers[:2])  # So that one of these leads.
    cluster.start()
    last = cluster.controllers[-1]
    upgrade = ["features", "upgrade", "--feature", "kraft.version=1"]
    with Writes(cluster) as writes:
        refusal = remove(cluster, last.id, last.directory_id())
        assert "UnsupportedVersionException" in refusal.stderr
        wait_for(
            "each voter to tell the leader about itself",
            lambda: cluster.tool(*upgrade, "--dry-run").status == 0,
        )
        assert cluster.voters() != keys(cluster.controllers)
        cluster.tool(*upgrade).checked()
        writes.wait_for_flow()
        assert cluster.voters() == keys(cluster.controllers)

        for node in cluster.controllers:
            node.configure(only_bootstrap_servers(cluster.controllers))
        cluster.leader().stop()
        cluster.start()
        remove(cluster, last.id, last.directory_id()).checked()
        writes.check_nothing_lost()
        assert cluster.voters() == keys(cluster.controllers[:2])
