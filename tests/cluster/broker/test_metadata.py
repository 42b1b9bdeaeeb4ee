"""What brokers tell clients about the cluster."""

import itertools

import pytest

from tests.cluster.harness.batches import batch
from tests.cluster.harness.errors import NOT_LEADER, UNKNOWN_TOPIC
from tests.cluster.harness.partition import BY_NAME, call, creation, metadata, new_partition
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only


def test_topic_just_created_is_never_reported_missing(cluster, topic):
    brokers = [node.broker for node in cluster.brokers]
    routes = list(itertools.product(brokers, repeat=2)) * 5
    for number, (writer, reader) in enumerate(routes):
        name = f"{topic}-{number}"
        request = {"topics": [{"name": name}], "allow_auto_topic_creation": False}
        with reader.connect() as ready:
            call(writer, "CreateTopics", creation(name, cluster.brokers[:1]))
            assert ready.call("Metadata", request)["topics"][0]["error_code"] == 0
            call(writer, "DeleteTopics", {"topics": [{"name": name}], "timeout_ms": 30_000})
        assert metadata(writer, name)["error_code"] == UNKNOWN_TOPIC


def test_topic_is_created_only_for_a_client_that_asks(cluster, topic):
    broker = cluster.brokers[1].broker
    assert metadata(broker, topic)["error_code"] == UNKNOWN_TOPIC
    [partition] = metadata(broker, topic, create=True)["partitions"]
    assert sorted(partition["replica_nodes"]) == [1, 2, 3]


def test_controller_id_is_steady_and_live(trio):
    def shown():
        return {
            call(node.broker, api, {})["controller_id"]
            for node in trio.brokers * 5
            for api in ("Metadata", "DescribeCluster")
            if node.started
        }

    [first] = shown()
    trio.node(first).kill()
    wait_for("another controller id", lambda: first not in shown())
    [second] = shown()
    assert trio.node(second).started


def test_wrong_broker_names_the_leader(cluster, topic):
    leader, follower, outsider = cluster.brokers
    partition = new_partition(cluster, topic, [follower, leader])
    partition.move([leader, follower])
    hint = {"leader_id": leader.id, "leader_epoch": partition.state()["leader_epoch"]}
    place = {"node_id": leader.id, "host": "127.0.0.1", "port": leader.broker.port, "rack": None}
    fetch = partition.fetch_request(0)
    fetch["topics"][0]["topic_id"] = metadata(leader.broker, topic)["topic_id"]
    for node in (follower, outsider):
        # It catches up before it answers this.
        call(node.broker, "DescribeTopicPartitions", {"topics": [{"name": topic}]})
        produced = call(node.broker, "Produce", partition.produce_request(batch(b"x")), BY_NAME)
        fetched = call(node.broker, "Fetch", fetch)
        for response, key in ((produced, "partition_responses"), (fetched, "partitions")):
            [answer] = response["responses"][0][key]
            assert (answer["error_code"], answer["current_leader"]) == (NOT_LEADER, hint)
            assert response["node_endpoints"] == [place]


def test_kafkas_tool_pages_through_partitions(cluster, topic):
    for name, count in (("a", 3), ("b", 1), ("c", 4)):
        cluster.admin("create_topic", topic=f"{topic}-{name}", partitions=count)
    flags = ["--describe", "--topic", f"{topic}-.*"]
    whole = cluster.tool("topics", *flags).checked()
    paged = cluster.tool("topics", *flags, "--partition-size-limit-per-response", 2).checked()
    assert whole.count("Partition: ") == 8
    assert sorted(paged.splitlines()) == sorted(whole.splitlines())
