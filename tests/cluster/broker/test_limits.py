"""One request cannot take the broker's only serving thread for itself."""

import pytest

from tests.cluster.harness.errors import INCONSISTENT_GROUP_PROTOCOL
from tests.cluster.harness.groups import Group
from tests.cluster.harness.partition import call, new_partition

pytestmark = pytest.mark.keelson_only


def test_request_with_too_many_items_closes_only_its_connection(cluster, topic):
    partition = new_partition(cluster, topic)
    broker = partition.leader().broker

    def offsets_of(count):
        group = {"group_id": topic, "topics": [{"name": topic, "partition_indexes": [0] * count}]}
        return call(broker, "OffsetFetch", {"groups": [group]}, 9)

    assert offsets_of(249_000)["groups"]
    with pytest.raises(ConnectionError):
        offsets_of(250_001)
    partition.write(b"still served")


def test_member_with_too_many_protocols_is_refused(cluster, topic):
    def join(count):
        protocols = [{"name": f"protocol-{number}", "metadata": b""} for number in range(count)]
        request = {"group_id": topic, "protocol_type": "any", "protocols": protocols}
        timeouts = {"session_timeout_ms": 30_000, "rebalance_timeout_ms": 30_000}
        return Group(cluster, topic).call("JoinGroup", request | timeouts, 3)["error_code"]

    assert (join(101), join(100)) == (INCONSISTENT_GROUP_PROTOCOL, 0)
