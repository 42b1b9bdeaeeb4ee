"""A cluster with stock brokers and real traffic loses nodes."""

import re

import pytest

from tests.cluster.harness.agent import KafkaError
from tests.cluster.harness.topics import Traffic, create, in_sync, wait_until_replaced
from tests.cluster.harness.waiting import wait_for

DURABLE = {"partitions": 3, "replicas": 3, "configs": {"min.insync.replicas": "2"}}


def test_no_message_is_lost_with_the_active_controller_and_a_partition_leader(cluster, topic):
    partition_leader = cluster.node(create(cluster, topic, **DURABLE)[0]["leader"])
    with Traffic(cluster, topic) as traffic:
        traffic.wait_for_flow()
        cluster.leader().kill()
        traffic.wait_for_flow()

        partition_leader.kill()
        wait_until_replaced(cluster, topic, partition_leader)
        traffic.wait_for_flow()

        cluster.start()
        in_sync(cluster, topic)
        traffic.wait_for_flow()
        traffic.check_nothing_lost()


def test_without_a_majority_traffic_goes_on_but_topic_creation_fails(cluster, topic):
    create(cluster, topic, **DURABLE)
    with Traffic(cluster, topic) as traffic:
        traffic.wait_for_flow()
        # The leader is the one left, since only it could wrongly acknowledge a write.
        followers = cluster.followers()
        for follower in followers:
            follower.kill()
        with pytest.raises(KafkaError, match=r"^TimeoutException"):
            cluster.admin("create_topic", topic=f"{topic}-refused", timeout_ms=5000)
        assert cluster.admin("describe_topic", topic=f"{topic}-refused") == []
        traffic.wait_for_flow()

        followers[0].start()
        create(cluster, f"{topic}-accepted", **DURABLE)
        traffic.wait_for_flow()
        traffic.check_nothing_lost()


def test_broker_hands_over_its_partitions_and_can_be_given_them_back(cluster, topic):
    broker = cluster.node(create(cluster, topic, **DURABLE)[0]["leader"])
    broker.stop()
    wait_until_replaced(cluster, topic, broker)
    # Fencing by timeout would move the leaders too, but would not leave this record.
    record = rf'"brokerId":{broker.id},"brokerEpoch":\d+,"inControlledShutdown":1'
    assert re.search(record, cluster.agent.dump(cluster.leader().segments()))

    cluster.start()
    in_sync(cluster, topic)
    cluster.admin("elect_preferred_leader", topic=topic, partition=0)
    wait_for(
        "the preferred leader",
        lambda: cluster.admin("describe_topic", topic=topic)[0]["leader"] == broker.id,
    )


def test_restart_of_every_node_keeps_everything(cluster, topic):
    before = create(cluster, topic, **DURABLE)
    cluster.admin("set_quota", client=topic, key="producer_byte_rate", value=8192)
    assert cluster.admin("transact", topic=topic, steps=[("commit", "before")]) == ["before"]

    for node in cluster.brokers + cluster.controllers:
        node.stop()
    cluster.start()

    after = in_sync(cluster, topic)
    assert [p["replicas"] for p in after] == [p["replicas"] for p in before]
    assert cluster.admin("describe_configs", topic=topic) == DURABLE["configs"]
    assert cluster.admin("describe_quotas", client=topic) == {"producer_byte_rate": 8192}
    with pytest.raises(KafkaError, match=r"^TopicExistsException"):
        cluster.admin("create_topic", topic=topic)
    steps = [("commit", "after")]
    assert cluster.admin("transact", topic=topic, steps=steps) == ["before", "after"]
