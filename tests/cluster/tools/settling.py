"""Waiting for Kafka's brokers, which apply a change a moment after it is acknowledged."""

import itertools

from tests.cluster.harness.waiting import wait_for

MARKED_TOPIC = "mark"
_marks = itertools.count(1_000_000)


def settle(cluster):
    """Until every broker has applied all that is committed."""
    key, mark = "retention.ms", str(next(_marks))
    cluster.admin("set_config", topic=MARKED_TOPIC, key=key, value=mark)
    resource = {"resource_type": 2, "resource_name": MARKED_TOPIC, "configuration_keys": [key]}

    def has_mark(node):
        [result] = node.ask("DescribeConfigs", {"resources": [resource]})["results"]
        return result["configs"][0]["value"] == mark

    wait_for("the brokers", lambda: all(has_mark(node) for node in cluster.brokers if node.started))
