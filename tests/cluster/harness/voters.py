"""Changing a dynamic quorum with Kafka's tool."""

from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.node import Node
from tests.cluster.harness.programs import Output


def add(cluster: Cluster, node: Node) -> Output:
    return cluster.tool("metadata-quorum", "--command-config", node.config, "add-controller")


def remove(cluster: Cluster, node_id: int, directory_id: str) -> Output:
    return cluster.tool("metadata-quorum", "remove-controller", "-i", node_id, "-d", directory_id)
