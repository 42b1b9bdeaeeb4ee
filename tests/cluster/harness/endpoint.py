"""What can be asked of a controller or a broker, knowing only its port."""

import itertools

from tests.cluster.harness.credentials import ANONYMOUS, Credentials
from tests.cluster.harness.wire import Connection, Message

DESCRIBE_QUORUM = {
    "topics": [{"topic_name": "__cluster_metadata", "partitions": [{"partition_index": 0}]}]
}
BROKERS, CONTROLLERS = 1, 2  # The endpoint types of DescribeCluster.
OLDER_VERSIONS = {"ApiVersions": 4, "DescribeCluster": 1}  # Kafka 3.9 lacks the newest.

_quota_values = itertools.count(1)


def set_quota(client_id: str) -> Message:
    """An AlterClientQuotas request that appends a record each time, and needs no broker."""
    entity = [{"entity_type": "client-id", "entity_name": client_id}]
    ops = [{"key": "producer_byte_rate", "value": 1e6 + next(_quota_values), "remove": False}]
    return {"entries": [{"entity": entity, "ops": ops}], "validate_only": False}


class Endpoint:
    def __init__(self, port: int, credentials: Credentials = ANONYMOUS) -> None:
        self.port = port
        self.address = f"127.0.0.1:{port}"
        self.credentials = credentials

    def connect(self, timeout: float = 30) -> Connection:
        return self.credentials.connect(self.port, timeout)

    def ask(self, api: str, request: Message, timeout: float = 30) -> Message | None:
        """The response, or None if the node gives none."""
        try:
            with self.connect(timeout) as connection:
                return connection.call(api, request, OLDER_VERSIONS.get(api))
        except OSError:
            return None

    def answers(self) -> bool:
        return self.ask("DescribeQuorum", DESCRIBE_QUORUM, timeout=2) is not None

    def has_metadata(self) -> bool:
        request = {"client_software_name": "tests", "client_software_version": "1"}
        response = self.ask("ApiVersions", request, timeout=2)
        return bool(response and response["finalized_features"])

    def led_quorum(self) -> Message | None:
        """The quorum as this node sees it, if it leads and has committed in its epoch."""
        response = self.ask("DescribeQuorum", DESCRIBE_QUORUM, timeout=2)
        if not response or response["error_code"] != 0:
            return None
        quorum: Message = response["topics"][0]["partitions"][0]
        return quorum if quorum["error_code"] == 0 and quorum["high_watermark"] > 0 else None

    def members(self, endpoint_type: int) -> list[int]:
        """The unfenced brokers or the registered controllers that this node knows."""
        request = {"include_cluster_authorized_operations": False, "endpoint_type": endpoint_type}
        response = self.ask("DescribeCluster", request, timeout=2)
        return [member["broker_id"] for member in response["brokers"]] if response else []

    def commits(self, marker: str, timeout: float = 30) -> bool:
        """Whether this node acknowledges a write, which leaves `marker` in the log."""
        response = self.ask("AlterClientQuotas", set_quota(marker), timeout)
        return response is not None and response["entries"][0]["error_code"] == 0
