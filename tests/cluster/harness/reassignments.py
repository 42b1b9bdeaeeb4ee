"""Moving replicas with Kafka's tool."""

import json
from collections.abc import Mapping, Sequence

from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.topics import partitions_when


def fill(cluster: Cluster, topic: str, kilobytes: int) -> None:
    """Gives the topic data, so that a throttled move of it takes a while."""
    size = ["--num-records", kilobytes, "--record-size", 1000, "--throughput", -1]
    cluster.tool("producer-perf-test", "--topic", topic, *size).checked()


def reassign(cluster: Cluster, plan: Mapping[str, Sequence[int]], *flags: object) -> str:
    """The plan gives the replicas for partition 0 of each topic."""
    partitions = [{"topic": t, "partition": 0, "replicas": r} for t, r in plan.items()]
    file = cluster.folder / "reassignment.json"
    file.write_text(json.dumps({"version": 1, "partitions": partitions}))
    return cluster.tool("reassign-partitions", "--reassignment-json-file", file, *flags).checked()


def moving_topics(cluster: Cluster) -> set[str]:
    """Those with a reassignment under way, according to the active controller."""
    lines = cluster.tool("reassign-partitions", "--list").checked().splitlines()
    return {line.partition("-0: ")[0] for line in lines if "-0: " in line}


def wait_for_replicas(cluster: Cluster, topic: str, replicas: list[int]) -> None:
    def arrived(partition: Mapping[str, object]) -> bool:
        return partition["replicas"] == replicas and partition["leader"] in replicas

    partitions_when(cluster, topic, f"on {replicas}", arrived)
