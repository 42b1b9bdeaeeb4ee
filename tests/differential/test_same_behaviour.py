import pytest

from tests.cluster.harness.security import STANDARD_AUTHORIZER
from tests.cluster.harness.wire import BLOCKS
from tests.differential import run
from tests.differential.moves.world import World
from tests.differential.pair import ADMIN, Pair
from tests.differential.side import Call, Setup

pytestmark = pytest.mark.keelson_only

AUTHORIZER = {
    "authorizer.class.name": STANDARD_AUTHORIZER,
    "super.users": f"User:ANONYMOUS;User:{ADMIN}",
}
OWN_DEFAULTS = {
    "num.partitions": 2,
    "default.replication.factor": 2,
    "min.insync.replicas": 2,
    "log.retention.hours": 5,
    "group.consumer.max.session.timeout.ms": 90_000,
    "delegation.token.max.lifetime.ms": 36_000_000,
}
# Each leg ends at the given metadata.version. Between legs, the two swap directories.
RUNS = {
    "latest": (Setup("4.4-IV2", static_voters=False, settings=AUTHORIZER), [33, 33, 33]),
    "upgraded": (Setup("3.3-IV3", static_voters=True, settings=OWN_DEFAULTS), [13, 22, 33]),
}
MOVES_PER_LEG = 500

# The quorum's own, which the cluster tests cover with both kinds of peer.
NOT_SENT = {
    *("Fetch", "Vote", "BeginQuorumEpoch", "EndQuorumEpoch", "FetchSnapshot", "DescribeQuorum"),
    *("AddRaftVoter", "RemoveRaftVoter", "UpdateRaftVoter"),
}
# Always refused on these listeners, which have no SASL.
LOGINS = {"SaslHandshake": {"mechanism": "PLAIN"}, "SaslAuthenticate": {}}
# See test_known_differences.py.
BROKEN_IN_KAFKA = {"DescribeDelegationToken", "DescribeUserScramCredentials"}


def offered_apis(pair):
    keys = {api["api_key"] for api in pair.step(Call("ApiVersions", {}, 0))["api_keys"]}
    requests = (block for block in BLOCKS.values() if block.kind == "request")
    return {block.name.removesuffix("Request") for block in requests if block.id in keys}


def test_random_requests_have_the_same_outcome(tmp_path, seed):
    accepted, refused = set(), set()
    for name, (setup, levels) in RUNS.items():
        with Pair(tmp_path / name, setup, f"--seeds={seed}, run {name}") as pair:
            world = World(f"{name} {seed}", pair)
            pair.start()
            run.learn_config_keys(world)
            pair.step(Call("ListPartitionReassignments", {}, user="stranger"))  # Rarely refused.
            for api, request in LOGINS.items():
                pair.step(Call(api, request, 1))
            expected = offered_apis(pair) - NOT_SENT - BROKEN_IN_KAFKA
            for leg, level in enumerate(levels):
                if leg > 0:
                    pair.cross_over(keep_snapshots=leg % 2 == 0)
                for call in run.calls(world, MOVES_PER_LEG, level):
                    pair.step(call)
                for call in run.clear_elrs(world) if leg == len(levels) - 1 else ():
                    pair.step(call)
                assert world.state.level() == level
                pair.stop()
        print(f"{pair.title}: {pair.requests} requests")
        accepted |= {api for api, codes in pair.outcomes.items() if 0 in codes}
        refused |= {api for api, codes in pair.outcomes.items() if any(codes)}
    assert expected - accepted == set(LOGINS)
    assert expected - refused == set()
