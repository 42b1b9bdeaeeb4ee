"""Kafka's clients manage and use a cluster through stock brokers."""

from collections import Counter

import pytest

from tests.cluster.harness.agent import KafkaError
from tests.cluster.harness.topics import create
from tests.cluster.harness.waiting import wait_for


def test_topic_is_created_grown_and_deleted(cluster, topic):
    def partition_count():
        return len(cluster.admin("describe_topic", topic=topic))

    def replica_folders():
        return [folder for node in cluster.brokers for folder in node.data.glob(f"{topic}-?")]

    partitions = create(cluster, topic, partitions=3, replicas=3)
    assert [sorted(partition["replicas"]) for partition in partitions] == [[101, 102, 103]] * 3
    assert all(partition["leader"] == partition["replicas"][0] for partition in partitions)

    cluster.admin("grow_topic", topic=topic, partitions=5)
    wait_for("five partitions", lambda: partition_count() == 5)
    wait_for("the brokers to make their replicas", lambda: len(replica_folders()) == 15)

    cluster.admin("delete_topic", topic=topic)
    wait_for("the topic to go", lambda: partition_count() == 0)
    wait_for("the brokers to drop their replicas", lambda: not replica_folders())


def test_refusals_reach_the_client_as_kafkas_errors(cluster, topic):
    create(cluster, topic, partitions=2)
    refusals = [
        ("TopicExists", "create_topic", {"topic": topic}),
        ("InvalidTopic", "create_topic", {"topic": "no spaces"}),
        ("InvalidReplicationFactor", "create_topic", {"topic": "wide", "replicas": 4}),
        ("InvalidConfiguration", "create_topic", {"topic": "odd", "configs": {"no.such": "1"}}),
        ("InvalidPartitions", "grow_topic", {"topic": topic, "partitions": 1}),
        ("UnknownTopicOrPartition", "delete_topic", {"topic": "absent"}),
        ("InvalidConfiguration", "set_config", {"topic": topic, "key": "flush.ms", "value": "x"}),
        ("InvalidRequest", "set_quota", {"client": topic, "key": "no_such_rate", "value": 1}),
    ]
    for error, operation, arguments in refusals:
        with pytest.raises(KafkaError, match=f"^{error}Exception"):
            cluster.admin(operation, **arguments)


def test_replicas_are_spread_over_racks(cluster, topic):
    partitions = create(cluster, topic, partitions=12, replicas=2)
    for partition in partitions:
        racks = {cluster.node(n).settings["broker.rack"] for n in partition["replicas"]}
        assert racks == {"east", "west"}
    assert Counter(n for p in partitions for n in p["replicas"]).keys() == {101, 102, 103}


def test_topic_configs_reach_the_brokers(cluster, topic):
    def wait_for_configs(expected):
        wait_for(expected, lambda: cluster.admin("describe_configs", topic=topic) == expected)

    create(cluster, topic, configs={"retention.ms": "60000"})
    wait_for_configs({"retention.ms": "60000"})
    cluster.admin("set_config", topic=topic, key="cleanup.policy", value="compact")
    wait_for_configs({"retention.ms": "60000", "cleanup.policy": "compact"})
    cluster.admin("set_config", topic=topic, key="retention.ms", value=None)
    wait_for_configs({"cleanup.policy": "compact"})


def test_client_quotas_reach_the_brokers(cluster):
    def quotas():
        return cluster.admin("describe_quotas", client="billing")

    cluster.admin("set_quota", client="billing", key="consumer_byte_rate", value=4096)
    wait_for("the quota", lambda: quotas() == {"consumer_byte_rate": 4096})
    cluster.admin("set_quota", client="billing", key="consumer_byte_rate", value=None)
    wait_for("the quota to go", lambda: quotas() == {})


def test_transactional_producer_commits(cluster, topic):
    create(cluster, topic, replicas=3)
    steps = [("commit", "first"), ("abort", "undone"), ("commit", "last")]
    assert cluster.admin("transact", topic=topic, steps=steps) == ["first", "last"]
