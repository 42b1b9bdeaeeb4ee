"""One consumer group, by raw requests."""

from dataclasses import dataclass

from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.node import Node
from tests.cluster.harness.partition import Partition, any_broker, call
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.wire import Message

OFFSETS_TOPIC = "__consumer_offsets"
BY_NAME = 9  # The last version of OffsetCommit and OffsetFetch without topic ids.


@dataclass(frozen=True)
class Group:
    cluster: Cluster
    id: str

    def coordinator(self) -> Node:
        """Once it has loaded the group."""

        def loaded() -> Node | None:
            request = {"coordinator_keys": [self.id]}
            [found] = call(any_broker(self.cluster), "FindCoordinator", request)["coordinators"]
            if (
                found["error_code"] != 0
                or not (node := self.cluster.node(found["node_id"])).started
            ):
                return None
            return node if self._fetch_offsets(node)["error_code"] == 0 else None

        return wait_for(f"a coordinator of {self.id}", loaded)

    def call(self, api: str, request: Message, version: int | None = None) -> Message:
        return call(self.coordinator().broker, api, request, version)

    def describe(self) -> Message:
        described: Message = self.call("DescribeGroups", {"groups": [self.id]})["groups"][0]
        return described

    def commit_request(self, topic: str, offset: int, index: int = 0, text: str = "") -> Message:
        place = {"partition_index": index, "committed_offset": offset, "committed_metadata": text}
        return {"group_id": self.id, "topics": [{"name": topic, "partitions": [place]}]}

    def commit(self, topic: str, offset: int) -> None:
        response = self.call("OffsetCommit", self.commit_request(topic, offset), BY_NAME)
        assert response["topics"][0]["partitions"][0]["error_code"] == 0, response

    def offsets(self) -> dict[tuple[str, int], int]:
        return {
            (topic["name"], partition["partition_index"]): partition["committed_offset"]
            for topic in self._fetch_offsets(self.coordinator())["topics"]
            for partition in topic["partitions"]
        }

    def journal(self) -> Partition:
        """The partition that holds it, by Java's hash of its id."""
        self.coordinator()
        code = 0
        for letter in self.id:
            code = (31 * code + ord(letter) + 2**31) % 2**32 - 2**31
        count = int(str(self.cluster.brokers[0].settings["offsets.topic.num.partitions"]))
        return Partition(self.cluster, OFFSETS_TOPIC, abs(code) % count)

    def _fetch_offsets(self, node: Node) -> Message:
        response = call(node.broker, "OffsetFetch", {"groups": [{"group_id": self.id}]}, BY_NAME)
        answer: Message = response["groups"][0]
        return answer


def group_on(cluster: Cluster, node: Node, prefix: str) -> Group:
    """A new group that this broker coordinates."""
    group = Group(cluster, prefix)
    if group.coordinator() is not node:
        group.journal().move([node, *(other for other in cluster.brokers if other is not node)])
        wait_for("the group to move", lambda: group.coordinator() is node)
    return group
