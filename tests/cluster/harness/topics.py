"""Topics and their traffic, as Kafka's clients see them through the brokers."""

from collections.abc import Callable
from typing import Self

from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.node import Node
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.wire import Message


def partitions_when(
    cluster: Cluster, topic: str, what: str, holds: Callable[[Message], bool]
) -> list[Message]:
    """The partitions of the topic, once a broker knows them and `holds` is true of each."""

    def probe() -> list[Message] | None:
        partitions: list[Message] = cluster.admin("describe_topic", topic=topic)
        return partitions if all(map(holds, partitions)) else None

    return wait_for(f"{topic} to be {what}", probe)


def in_sync(cluster: Cluster, topic: str) -> list[Message]:
    return partitions_when(cluster, topic, "in sync", lambda p: {*p["isr"]} == {*p["replicas"]})


def wait_until_replaced(cluster: Cluster, topic: str, broker: Node) -> None:
    def replaced(partition: Message) -> bool:
        return partition["leader"] not in (-1, broker.id) and broker.id not in partition["isr"]

    partitions_when(cluster, topic, f"rid of {broker.name}", replaced)


def create(cluster: Cluster, topic: str, **options: object) -> list[Message]:
    """Creates a topic, and waits until every running broker has heard of it."""
    cluster.admin("create_topic", topic=topic, **options)
    resource = {"resource_type": 2, "resource_name": topic}
    request = {"resources": [resource], "include_synonyms": False, "include_documentation": False}

    def known_to_all() -> bool:
        replies = (n.broker.ask("DescribeConfigs", request) for n in cluster.brokers if n.started)
        return all(reply and reply["results"][0]["error_code"] == 0 for reply in replies)

    wait_for(f"every broker to know {topic}", known_to_all)
    return in_sync(cluster, topic)


class Traffic:
    """A producer and a consumer group that run for the length of a `with` block."""

    def __init__(self, cluster: Cluster, topic: str) -> None:
        self._cluster = cluster
        self._topic = topic

    def __enter__(self) -> Self:
        self._cluster.admin("start_traffic", topic=self._topic)
        return self

    def __exit__(self, *_: object) -> None:
        self._cluster.admin("close_traffic", topic=self._topic)

    def wait_for_flow(self) -> None:
        """Until messages that are produced from now on have been acknowledged and consumed."""
        before = self._progress()
        goal = max(before["acknowledged"], before["consumed"]) + 100

        def flowed() -> bool:
            now = self._progress()
            return bool(min(now["acknowledged"], now["consumed"]) >= goal)

        wait_for("traffic to flow", flowed)

    def wait_for_writes(self, count: int) -> None:
        goal = self._progress()["acknowledged"] + count
        wait_for("writes to be acknowledged", lambda: self._progress()["acknowledged"] >= goal)

    def check_nothing_lost(self) -> int:
        """Stops the producer, and returns how many numbers it has written, counting from 0."""
        self._cluster.admin("stop_producing", topic=self._topic)
        wait_for("every acknowledged message", lambda: self._progress()["missing"] == 0)
        return int(self._progress()["acknowledged"])

    def _progress(self) -> Message:
        progress: Message = self._cluster.admin("traffic_progress", topic=self._topic)
        if progress["errors"]:
            raise RuntimeError(f"the clients of {self._topic} failed: {progress['errors']}")
        return progress
