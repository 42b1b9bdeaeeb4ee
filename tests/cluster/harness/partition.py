"""One partition, by raw requests, which no client retries or smooths over."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.cluster.harness.batches import Record, batch, end_of, records_in
from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.endpoint import Endpoint
from tests.cluster.harness.node import Node
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.wire import Message

LATEST, EARLIEST = -1, -2
BY_NAME = 12  # The last version of Produce and Fetch without topic ids.


def call(broker: Endpoint, api: str, request: Message, version: int | None = None) -> Message:
    with broker.connect() as connection:
        return connection.call(api, request, version)


def any_broker(cluster: Cluster) -> Endpoint:
    return next(node.broker for node in cluster.brokers if node.started and not node.paused)


def metadata(broker: Endpoint, topic: str, create: bool = False) -> Message:
    request = {"topics": [{"name": topic}], "allow_auto_topic_creation": create}
    described: Message = call(broker, "Metadata", request)["topics"][0]
    return described


def creation(
    topic: str, *placements: Sequence[Node], configs: Mapping[str, object] | None = None
) -> Message:
    """A CreateTopics request, with the replicas of each partition."""
    assignments = [
        {"partition_index": index, "broker_ids": [node.id for node in replicas]}
        for index, replicas in enumerate(placements)
    ]
    settings = [{"name": key, "value": str(value)} for key, value in (configs or {}).items()]
    new = {"name": topic, "num_partitions": -1, "replication_factor": -1}
    return {
        "topics": [new | {"assignments": assignments, "configs": settings}],
        "timeout_ms": 30_000,
    }


@dataclass(frozen=True)
class Partition:
    """A request goes to the leader, unless `to` is another broker."""

    cluster: Cluster
    topic: str
    index: int = 0

    def state(self) -> Message:
        partitions = metadata(any_broker(self.cluster), self.topic)["partitions"]
        unknown = {"leader_id": -1, "isr_nodes": [], "replica_nodes": []}
        return next((p for p in partitions if p["partition_index"] == self.index), unknown)

    def leader(self) -> Node:
        """Once it knows that it leads."""

        def serving() -> Node | None:
            leader_id = self.state()["leader_id"]
            node = self.cluster.node(leader_id) if leader_id >= 0 else None
            if not node or not node.started or node.paused:
                return None
            return node if self.list_offset(LATEST, node.broker)["error_code"] == 0 else None

        return wait_for(f"a leader of {self.topic}", serving)

    def wait_for_isr(self, nodes: Sequence[Node]) -> None:
        ids = {node.id for node in nodes}
        wait_for(f"an ISR of {ids}", lambda: set(self.state()["isr_nodes"]) == ids)

    def produce_request(self, records: bytes | None, acks: int = -1) -> Message:
        data = {"name": self.topic, "partition_data": [{"index": self.index, "records": records}]}
        return {"acks": acks, "timeout_ms": 20_000, "topic_data": [data]}

    def produce(self, records: bytes | None, acks: int = -1, to: Endpoint | None = None) -> Message:
        response = self._call(to, "Produce", self.produce_request(records, acks), BY_NAME)
        answer: Message = response["responses"][0]["partition_responses"][0]
        return answer

    def write(self, *records: Record | bytes) -> None:
        """Each in a batch of its own."""
        with self.leader().broker.connect() as connection:
            for record in records:
                response = connection.call("Produce", self.produce_request(batch(record)), BY_NAME)
                assert response["responses"][0]["partition_responses"][0]["error_code"] == 0

    def fetch_request(self, offset: int, **fields: int) -> Message:
        wanted = {"partition": self.index, "fetch_offset": offset, "partition_max_bytes": 50 << 20}
        return {"topics": [{"topic": self.topic, "partitions": [wanted | fields]}]}

    def fetch(self, offset: int, to: Endpoint | None = None, **fields: int) -> Message:
        response = self._call(to, "Fetch", self.fetch_request(offset, **fields), BY_NAME)
        answer: Message = response["responses"][0]["partitions"][0]
        return answer

    def list_offset(self, timestamp: int, to: Endpoint | None = None, **fields: int) -> Message:
        wanted = {"partition_index": self.index, "timestamp": timestamp, **fields}
        topics = [{"name": self.topic, "partitions": [wanted]}]
        request = {"replica_id": -1, "topics": topics, "timeout_ms": 20_000}
        answer: Message = self._call(to, "ListOffsets", request)["topics"][0]["partitions"][0]
        return answer

    def delete_before(self, offset: int, to: Endpoint | None = None) -> Message:
        wanted = {"partition_index": self.index, "offset": offset}
        request = {"topics": [{"name": self.topic, "partitions": [wanted]}], "timeout_ms": 20_000}
        answer: Message = self._call(to, "DeleteRecords", request)["topics"][0]["partitions"][0]
        return answer

    def records(self) -> list[Record]:
        """All that a consumer can read."""
        records: list[Record] = []
        at, end = (self.list_offset(which)["offset"] for which in (EARLIEST, LATEST))
        while at < end:
            answer = self.fetch(at)
            records += [r for r in records_in(answer["records"]) if (r.offset or 0) >= at]
            assert answer["error_code"] == 0, answer
            at = end_of(answer["records"])
        return records

    def values(self) -> list[bytes | None]:
        return [record.value for record in self.records()]

    def move(self, replicas: Sequence[Node]) -> None:
        """Reassigns it, and has the first of the replicas lead."""
        ids = [node.id for node in replicas]
        target = {"partition_index": self.index, "replicas": ids}
        request = {"topics": [{"name": self.topic, "partitions": [target]}], "timeout_ms": 30_000}
        response = call(any_broker(self.cluster), "AlterPartitionReassignments", request)
        assert response["responses"][0]["partitions"][0]["error_code"] == 0, response
        wait_for("the reassignment", lambda: self.state()["replica_nodes"] == ids)
        self.wait_for_isr(replicas)
        self.elect_preferred()
        wait_for("the new leader", lambda: self.leader() is replicas[0])

    def elect_preferred(self) -> None:
        """If it is in the ISR."""
        wanted = [{"topic": self.topic, "partitions": [self.index]}]
        call(any_broker(self.cluster), "ElectLeaders", {"topic_partitions": wanted})

    def folder(self, node: Node) -> Path:
        return node.data / f"{self.topic}-{self.index}"

    def segments(self, node: Node) -> list[Path]:
        return sorted(self.folder(node).glob("*.log"))

    def bytes_on(self, node: Node) -> bytes:
        return b"".join(segment.read_bytes() for segment in self.segments(node))

    def _call(
        self, to: Endpoint | None, api: str, request: Message, version: int | None = None
    ) -> Message:
        return call(to or self.leader().broker, api, request, version)


def new_partition(
    cluster: Cluster,
    topic: str,
    replicas: Sequence[Node] | None = None,
    configs: Mapping[str, object] | None = None,
) -> Partition:
    """The only one of a new topic. By default it is on every broker, and the first leads."""
    request = creation(topic, replicas or cluster.brokers, configs=configs)
    [created] = call(any_broker(cluster), "CreateTopics", request)["topics"]
    assert created["error_code"] == 0, created
    partition = Partition(cluster, topic)
    partition.leader()
    return partition
