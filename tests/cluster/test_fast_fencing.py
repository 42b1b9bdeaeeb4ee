"""Stock brokers under sessions so long that only evidence can end one."""

import pytest

from tests.cluster.harness.cluster import SMALL_BROKER
from tests.cluster.harness.topics import Traffic, create, in_sync, wait_until_replaced
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only


def test_dead_brokers_are_replaced_and_readmitted_without_their_sessions(make_quorum, topic):
    cluster = make_quorum(3, settings={"broker.session.timeout.ms": 86_400_000})
    for _ in range(2):
        cluster.add_broker(SMALL_BROKER | {"offsets.topic.replication.factor": 2})
    cluster.start()
    first, second = cluster.brokers
    create(cluster, topic, partitions=2, replicas=2)
    wait_for(
        "every controller to reach the brokers",
        lambda: all(node.log().count("Watching broker") == 2 for node in cluster.controllers),
    )

    with Traffic(cluster, topic) as traffic:
        traffic.wait_for_flow()
        # The leader is paused first, so that it is its successor that has to judge.
        for victims in [first], [cluster.leader(), second]:
            victims[0].pause()
            for node in reversed(victims):
                node.kill()
            wait_until_replaced(cluster, topic, victims[-1])
            traffic.wait_for_flow()
            cluster.start()
            in_sync(cluster, topic)

        first.stop()
        cluster.start()
        traffic.wait_for_flow()
        traffic.check_nothing_lost()
