"""Where docs/compatibility.md says that the two controllers differ, each does as it says."""

import pytest

from tests.cluster.harness.errors import (
    INVALID_CONFIG,
    INVALID_REGISTRATION,
    INVALID_REQUEST,
    UNKNOWN_SERVER_ERROR,
    errors_in,
)
from tests.cluster.harness.waiting import wait_for
from tests.differential.comparing import essence
from tests.differential.moves.nodes import FAR_AHEAD, FEATURES, directory, feature_ranges
from tests.differential.pair import Pair
from tests.differential.side import CLUSTER_ID, Call, Setup
from tests.differential.state import TOPIC

pytestmark = pytest.mark.keelson_only


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    setup = Setup(
        "4.4-IV2",
        static_voters=True,
        settings={"metadata.log.max.record.bytes.between.snapshots": 1 << 20},
    )
    with Pair(tmp_path_factory.mktemp("known"), setup, "known differences") as pair:
        pair.start()
        yield pair


@pytest.fixture(params=["kafka", "ours"])
def side(request, pair):
    side = getattr(pair, request.param)
    side.connect()  # Kafka may have resigned in the test before.
    return side


def errors(side, api, **request):
    codes = errors_in(side.ask(Call(api, request)))
    side.new_records()
    return codes


def register(side, broker_id, port=9092, disk=0):
    return errors(
        side,
        "BrokerRegistration",
        broker_id=broker_id,
        cluster_id=CLUSTER_ID,
        incarnation_id=b"an incarnation's",
        listeners=[{"name": "PLAINTEXT", "host": "127.0.0.1", "port": port}],
        features=feature_ranges(FEATURES),
        log_dirs=[directory(broker_id, disk)],
    )


def signature(side, broker_id):
    return {"broker_id": broker_id, "broker_epoch": side.state["broker", broker_id]["broker_epoch"]}


def heartbeat(side, broker_id, **wishes):
    sender = signature(side, broker_id)
    assert not errors(
        side, "BrokerHeartbeat", **sender, current_metadata_offset=FAR_AHEAD, **wishes
    )


def add_brokers(side, *broker_ids):
    for broker_id in broker_ids:
        assert not register(side, broker_id)
        heartbeat(side, broker_id)


def topic_on_new_brokers(side, name, *broker_ids):
    add_brokers(side, *broker_ids)
    assignments = [{"partition_index": 0, "broker_ids": list(broker_ids)}]
    topic = {"name": name, "num_partitions": -1, "replication_factor": -1}
    assert not errors(side, "CreateTopics", topics=[topic | {"assignments": assignments}])
    return next(topic["topic_id"] for topic in side.state.all("topic") if topic["name"] == name)


def set_config(side, topic, key, value):
    resource = {"resource_type": TOPIC, "resource_name": topic}
    configs = [{"name": key, "value": value}]
    return errors(side, "IncrementalAlterConfigs", resources=[resource | {"configs": configs}])


def move(side, name, replicas):
    topic = {"name": name, "partitions": [{"partition_index": 0, "replicas": replicas}]}
    return errors(side, "AlterPartitionReassignments", topics=[topic])


def stranded_topic(side, name, last_leader, survivor):
    """Its last leader is fenced, and the other replica is in service but out of sync."""
    topic_id = topic_on_new_brokers(side, name, last_leader, survivor)
    heartbeat(side, survivor, want_fence=True)
    heartbeat(side, survivor)
    heartbeat(side, last_leader, want_fence=True)
    return topic_id


def come_back_from_a_crash(side, broker_id, disk=0):
    assert not errors(side, "UnregisterBroker", broker_id=broker_id)  # Or its session would last.
    assert not register(side, broker_id, disk=disk)


def leader_of(side, name):
    return side.state.partitions_of(name)[0]["leader"]


@pytest.mark.parametrize(
    ("api", "fields"),
    [
        ("DescribeDelegationToken", {}),
        ("DescribeUserScramCredentials", {"users": [{"name": "alice"}]}),
    ],
)
def test_an_api_that_is_offered_works(side, api, fields):
    assert (UNKNOWN_SERVER_ERROR in errors(side, api, **fields)) == side.is_kafka


def test_a_listener_without_a_port(side):
    expected = UNKNOWN_SERVER_ERROR if side.is_kafka else INVALID_REGISTRATION
    assert register(side, 10, port=0) == {expected}


def test_an_unknown_recovery_state(side):
    topic_id = topic_on_new_brokers(side, "recovering", 11)
    proposal = {"new_isr_with_epochs": [{"broker_id": 11}], "leader_recovery_state": 2}
    topics = [{"topic_id": topic_id, "partitions": [proposal]}]
    expected = UNKNOWN_SERVER_ERROR if side.is_kafka else INVALID_REQUEST
    assert errors(side, "AlterPartition", **signature(side, 11), topics=topics) == {expected}


def test_unregistering_a_broker_whose_elr_was_cleared_and_deleted(side):
    topic_on_new_brokers(side, "cleared", 12)
    heartbeat(side, 12, want_fence=True)
    assert not set_config(side, "cleared", "min.insync.replicas", "2")
    assert not errors(side, "DeleteTopics", topics=[{"name": "cleared"}], timeout_ms=60_000)
    expected = {UNKNOWN_SERVER_ERROR} if side.is_kafka else set()
    assert errors(side, "UnregisterBroker", broker_id=12) == expected


def test_an_unclean_election_during_a_move(side):
    stranded_topic(side, "stranded", 23, 22)
    add_brokers(side, 21)
    assert not move(side, "stranded", [21, 22])
    wanted = [{"topic": "stranded", "partitions": [0]}]
    assert not errors(side, "ElectLeaders", election_type=1, topic_partitions=wanted)
    assert leader_of(side, "stranded") == (21 if side.is_kafka else 22)


def test_a_last_leader_that_returns_with_a_new_disk(side):
    topic_id = stranded_topic(side, "emptied", 25, 24)
    come_back_from_a_crash(side, 25, disk=1)
    topics = [{"topic_id": topic_id, "partitions": [{"partition_index": 0}]}]
    homes = [{"id": directory(25, 1), "topics": topics}]
    assert not errors(side, "AssignReplicasToDirs", **signature(side, 25), directories=homes)
    heartbeat(side, 25)
    assert leader_of(side, "emptied") == (25 if side.is_kafka else -1)


def test_an_eligible_replica_that_was_removed(side):
    topic_on_new_brokers(side, "shrunk", 26, 27)
    assert not set_config(side, "shrunk", "min.insync.replicas", "2")
    assert not move(side, "shrunk", [26])
    come_back_from_a_crash(side, 26)
    heartbeat(side, 26)
    assert leader_of(side, "shrunk") == (-1 if side.is_kafka else 26)


@pytest.mark.parametrize("first", [30, 40])
def test_cancelling_after_a_second_move(side, first):
    old, new, later = [first, first + 1, first + 2], [first + 3, first + 4, first + 5], first + 6
    name, goes_back = f"moved-{first}", first == 30
    topic_on_new_brokers(side, name, *old)
    add_brokers(side, *new, later)
    heartbeat(side, old[-1], want_fence=True)
    for target in (new, old if goes_back else [*new[:2], later], None):
        assert not move(side, name, target)
    forgotten = new if side.is_kafka and not goes_back else []
    assert sorted(side.state.partitions_of(name)[0]["replicas"]) == old + forgotten


def test_a_ratio_that_is_not_a_number(side):
    topic_on_new_brokers(side, "compacted", 13)
    expected = set() if side.is_kafka else {INVALID_CONFIG}
    assert set_config(side, "compacted", "min.cleanable.dirty.ratio", "NaN") == expected


def test_a_quota_that_is_refused_for_being_repeated(side):
    entity = [{"entity_type": "user", "entity_name": "twice"}]
    entry = {"entity": entity, "ops": [{"key": "producer_byte_rate", "value": 1e8}]}
    assert errors(side, "AlterClientQuotas", entries=[entry, entry]) == {INVALID_REQUEST}
    assert bool(side.state.all("quota")) == side.is_kafka


def test_a_restart_does_not_bring_back_the_configs_of_a_deleted_topic(side):
    topic_on_new_brokers(side, "reborn", 14)
    assert not set_config(side, "reborn", "retention.ms", "1")
    assert not errors(side, "DeleteTopics", topics=[{"name": "reborn"}], timeout_ms=60_000)
    topic_on_new_brokers(side, "reborn", 15)
    side.stop()
    side.start()
    side.connect()

    topic = {"resource_type": TOPIC, "resource_name": "reborn"}
    read = Call(
        "DescribeConfigs", {"resources": [topic | {"configuration_keys": ["retention.ms"]}]}
    )
    [config] = wait_for("the topic to show", lambda: side.ask(read)["results"][0]["configs"])
    assert (config["value"] == "1") == side.is_kafka


def test_describing_the_quorum_of_other_partitions_is_no_difference(pair):
    def topic(name, *indexes):
        return {"topic_name": name, "partitions": [{"partition_index": each} for each in indexes]}

    log = "__cluster_metadata"
    for topics in ([topic("other", 0)], [topic(log, 0, 1)], [topic(log, 0), topic("other")], []):
        call = Call("DescribeQuorum", {"topics": topics})
        expected, actual = (essence(call.api, side.ask(call)) for side in pair.sides)
        assert actual == expected


def test_a_quota_that_kafka_stored_under_a_host_name_can_be_removed(pair):
    def alter(**op):
        entity = [{"entity_type": "ip", "entity_name": "localhost"}]
        entry = {"entity": entity, "ops": [{"key": "connection_creation_rate", **op}]}
        return errors(side, "AlterClientQuotas", entries=[entry])

    def swap():
        side.stop()
        side.hand_over()
        side.start()
        side.connect()

    side = pair.kafka
    assert not alter(value=5.0)
    stored = side.state.all("quota")
    swap()
    assert alter(value=6.0) == {INVALID_REQUEST}
    assert not alter(value=0.0, remove=True)
    assert len(side.state.all("quota")) == len(stored) - 1
    swap()
