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


def register(side, broker_id, port=9092):
    return errors(
        side,
        "BrokerRegistration",
        broker_id=broker_id,
        cluster_id=CLUSTER_ID,
        incarnation_id=b"an incarnation's",
        listeners=[{"name": "PLAINTEXT", "host": "127.0.0.1", "port": port}],
        features=feature_ranges(FEATURES),
        log_dirs=[directory(broker_id, 0)],
    )


def signature(side, broker_id):
    return {"broker_id": broker_id, "broker_epoch": side.state["broker", broker_id]["broker_epoch"]}


def heartbeat(side, broker_id, **wishes):
    sender = signature(side, broker_id)
    assert not errors(
        side, "BrokerHeartbeat", **sender, current_metadata_offset=FAR_AHEAD, **wishes
    )


def topic_on_new_broker(side, name, broker_id):
    assert not register(side, broker_id)
    heartbeat(side, broker_id)
    assignments = [{"partition_index": 0, "broker_ids": [broker_id]}]
    topic = {"name": name, "num_partitions": -1, "replication_factor": -1}
    assert not errors(side, "CreateTopics", topics=[topic | {"assignments": assignments}])
    return next(topic["topic_id"] for topic in side.state.all("topic") if topic["name"] == name)


def set_config(side, topic, key, value):
    resource = {"resource_type": TOPIC, "resource_name": topic}
    configs = [{"name": key, "value": value}]
    return errors(side, "IncrementalAlterConfigs", resources=[resource | {"configs": configs}])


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
    topic_id = topic_on_new_broker(side, "recovering", 11)
    proposal = {"new_isr_with_epochs": [{"broker_id": 11}], "leader_recovery_state": 2}
    topics = [{"topic_id": topic_id, "partitions": [proposal]}]
    expected = UNKNOWN_SERVER_ERROR if side.is_kafka else INVALID_REQUEST
    assert errors(side, "AlterPartition", **signature(side, 11), topics=topics) == {expected}


def test_unregistering_a_broker_whose_elr_was_cleared_and_deleted(side):
    topic_on_new_broker(side, "cleared", 12)
    heartbeat(side, 12, want_fence=True)
    assert not set_config(side, "cleared", "min.insync.replicas", "2")
    assert not errors(side, "DeleteTopics", topics=[{"name": "cleared"}], timeout_ms=60_000)
    expected = {UNKNOWN_SERVER_ERROR} if side.is_kafka else set()
    assert errors(side, "UnregisterBroker", broker_id=12) == expected


def test_a_ratio_that_is_not_a_number(side):
    topic_on_new_broker(side, "compacted", 13)
    expected = set() if side.is_kafka else {INVALID_CONFIG}
    assert set_config(side, "compacted", "min.cleanable.dirty.ratio", "NaN") == expected


def test_a_quota_that_is_refused_for_being_repeated(side):
    entity = [{"entity_type": "user", "entity_name": "twice"}]
    entry = {"entity": entity, "ops": [{"key": "producer_byte_rate", "value": 1e8}]}
    assert errors(side, "AlterClientQuotas", entries=[entry, entry]) == {INVALID_REQUEST}
    assert bool(side.state.all("quota")) == side.is_kafka


def test_a_restart_does_not_bring_back_the_configs_of_a_deleted_topic(side):
    topic_on_new_broker(side, "reborn", 14)
    assert not set_config(side, "reborn", "retention.ms", "1")
    assert not errors(side, "DeleteTopics", topics=[{"name": "reborn"}], timeout_ms=60_000)
    topic_on_new_broker(side, "reborn", 15)
    side.stop()
    side.start()
    side.connect()

    topic = {"resource_type": TOPIC, "resource_name": "reborn"}
    read = Call(
        "DescribeConfigs", {"resources": [topic | {"configuration_keys": ["retention.ms"]}]}
    )
    [config] = wait_for("the topic to show", lambda: side.ask(read)["results"][0]["configs"])
    assert (config["value"] == "1") == side.is_kafka
