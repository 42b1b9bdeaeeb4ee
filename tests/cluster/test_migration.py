"""A live Kafka cluster is rolled to Keelson and back, by the steps of docs/migration.md."""

import pytest

from tests.cluster.harness.cluster import SMALL_BROKER, Voters
from tests.cluster.harness.endpoint import DESCRIBE_QUORUM, Endpoint
from tests.cluster.harness.errors import CLUSTER_DENIED
from tests.cluster.harness.node import Kind
from tests.cluster.harness.programs import KAFKA_VERSION
from tests.cluster.harness.reassignments import fill, moving_topics, reassign, wait_for_replicas
from tests.cluster.harness.runbook import follow
from tests.cluster.harness.security import (
    OPEN_AUTHORIZER,
    PLAINTEXT,
    mutual_tls,
    sasl_ssl,
)
from tests.cluster.harness.state import FREQUENT_SNAPSHOTS, states
from tests.cluster.harness.topics import Traffic, create
from tests.cluster.harness.writes import Writes

pytestmark = pytest.mark.keelson_only

RELOGINS = {"listener.name.controller.plain.connections.max.reauth.ms": 5000}
BROKER = {
    "offsets.topic.replication.factor": 2,
    # A throttle lets one fetch through every ten seconds or so, however large.
    "replica.fetch.max.bytes": 16 << 10,
}
LASTING_RECORDS = [
    "ACCESS_CONTROL_ENTRY_RECORD",
    "CLIENT_QUOTA_RECORD",
    "CONFIG_RECORD",
    "FEATURE_LEVEL_RECORD",
    "TOPIC_RECORD",
    "USER_SCRAM_CREDENTIAL_RECORD",
]
SECTIONS = {Kind.KEELSON: "The way in", Kind.KAFKA: "The way out"}


def populate(cluster):
    """Returns the records that all this leaves in Kafka's snapshot."""
    create(cluster, "orders", partitions=2, replicas=2, configs={"retention.ms": "86400000"})
    for command in [
        "acls --add --allow-principal User:alice --operation Read --topic orders",
        "acls --add --deny-principal User:bob --topic pay --resource-pattern-type prefixed",
        "configs --alter --user alice --add-config consumer_byte_rate=4096",
        "configs --alter --user alice --add-config SCRAM-SHA-256=[password=secret]",
        "configs --alter --user bob --add-config SCRAM-SHA-512=[iterations=8192,password=other]",
        "configs --alter --broker-defaults --add-config log.retention.ms=172800000",
    ]:
        cluster.tool(*command.split()).checked()
    [state] = states(cluster, [cluster.leader()])
    assert all(state.records(kind) for kind in LASTING_RECORDS)
    return state.records(*LASTING_RECORDS)


def start_slow_moves(cluster, topics):
    """Returns the replicas that each topic is moving to."""
    plan = {}
    for topic in topics:
        [partition] = create(cluster, topic)
        fill(cluster, topic, kilobytes=1000)
        plan[topic] = [node.id for node in cluster.brokers if node.id != partition["leader"]]
    reassign(cluster, plan, "--execute", "--throttle", 1)
    return plan


def finish_move(cluster, topic, replicas):
    for side in ("leader", "follower"):
        key = f"{side}.replication.throttled.replicas"
        cluster.admin("set_config", topic=topic, key=key, value=None)
    wait_for_replicas(cluster, topic, replicas)


def roll(cluster, target, streams, kill_leader):
    """Swaps the followers and then the leader. Returns the kinds that led a mixed quorum."""

    def wait_for_flow():
        for stream in streams:
            stream.wait_for_flow()

    leading_kinds = set()
    for swapped in range(len(cluster.controllers)):
        order = [*cluster.followers(), cluster.leader()]
        node = next(node for node in order if node.kind != target)
        follow(SECTIONS[target], cluster, node)
        assert node.kind == target
        wait_for_flow()
        create(cluster, f"after-{node.id}-became-{target}", replicas=2)
        if any(other.kind != target for other in cluster.controllers):
            leading_kinds.add(cluster.leader().kind)
        if kill_leader and swapped == 0:  # The two that are left are of different kinds.
            cluster.leader().kill()
            wait_for_flow()
            cluster.start()
        cluster.check_health()
    return leading_kinds


@pytest.mark.parametrize(
    ("release", "voters", "kill_leader", "secure"),
    [
        (KAFKA_VERSION, Voters.STATIC, False, mutual_tls),
        (KAFKA_VERSION, Voters.INITIAL_CONTROLLERS, False, sasl_ssl),
        ("4.1.1", Voters.INITIAL_CONTROLLERS, True, None),
        ("3.9.1", Voters.STATIC, True, None),
    ],
)
def test_roll_in_and_out_loses_nothing(
    make_cluster, authority, release, voters, kill_leader, secure
):
    security = secure(authority) if secure else PLAINTEXT
    access = RELOGINS if secure else OPEN_AUTHORIZER
    options = {"voters": voters, "release": release, "security": security}
    cluster = make_cluster([Kind.KAFKA] * 3, settings=access | FREQUENT_SNAPSHOTS, **options)
    for _ in range(2):
        cluster.add_broker(SMALL_BROKER | access | BROKER)
    cluster.start()
    records = populate(cluster)
    moves = start_slow_moves(cluster, [f"moved-by-{kind}" for kind in Kind])
    for node in cluster.controllers:
        follow("Before you start", cluster, node)

    leading_kinds = set()
    with Traffic(cluster, "orders") as traffic, Writes(cluster) as writes:
        traffic.wait_for_flow()
        for target in (Kind.KEELSON, Kind.KAFKA):
            leading_kinds |= roll(cluster, target, [traffic, writes], kill_leader)
            writes.check_nothing_lost()
            for node in cluster.controllers if secure else []:
                stranger = Endpoint(node.port, security.stranger)
                assert (
                    stranger.ask("DescribeQuorum", DESCRIBE_QUORUM)["error_code"] == CLUSTER_DENIED
                )
            for state in states(cluster, cluster.controllers):
                assert records - state.records() == set()
            assert moving_topics(cluster) == moves.keys()
            finish_move(cluster, f"moved-by-{target}", moves.pop(f"moved-by-{target}"))
        traffic.check_nothing_lost()
    assert leading_kinds == {Kind.KAFKA, Kind.KEELSON}
