"""One controller or broker, with its settings and its directory."""

import base64
import enum
import itertools
import re
import secrets
from collections.abc import Mapping
from pathlib import Path

from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.process import Process
from tests.cluster.harness.programs import KEELSON, java_command
from tests.cluster.harness.wire import Connection, Message

Settings = Mapping[str, object]

# How Kafka's fault handlers report metadata that they could not apply.
JAVA_FAULT = re.compile(r"^.*Encountered [\w ]*fault.*$", re.MULTILINE)
DESCRIBE_QUORUM = {
    "topics": [{"topic_name": "__cluster_metadata", "partitions": [{"partition_index": 0}]}]
}
BROKERS, CONTROLLERS = 1, 2  # The endpoint types of DescribeCluster.

_quota_values = itertools.count(1)


class Kind(enum.StrEnum):
    KEELSON = "keelson"
    KAFKA = "kafka"


def random_uuid() -> str:
    # The first byte keeps the text from starting with a dash, as a flag does.
    return base64.urlsafe_b64encode(b"\x01" + secrets.token_bytes(15)).decode().rstrip("=")


def set_quota(client_id: str) -> Message:
    """An AlterClientQuotas request that appends a record each time, and needs no broker."""
    entity = [{"entity_type": "client-id", "entity_name": client_id}]
    ops = [{"key": "producer_byte_rate", "value": 1e6 + next(_quota_values), "remove": False}]
    return {"entries": [{"entity": entity, "ops": ops}], "validate_only": False}


class Node(Process):
    def __init__(self, node_id: int, kind: Kind, parent: Path, jvm: tuple[str, ...]) -> None:
        self.id = node_id
        self.kind = kind
        self.port = free_ports(1)[0]
        self.address = f"127.0.0.1:{self.port}"
        self.data = parent / f"node-{node_id}"
        self.config = parent / f"node-{node_id}.properties"
        self.settings: dict[str, object] = {}
        program = [KEELSON, "start"] if kind == Kind.KEELSON else java_command("kafka.Kafka", jvm)
        log_file = parent / f"node-{node_id}.log"
        super().__init__(f"{kind} node {node_id}", [*program, self.config], log_file)
        self.configure({"node.id": node_id, "log.dirs": self.data})

    def configure(self, settings: Settings) -> None:
        self.settings |= settings
        self.config.write_text("".join(f"{k}={v}\n" for k, v in self.settings.items()))

    def segments(self) -> list[Path]:
        return sorted((self.data / "__cluster_metadata-0").glob("*.log"))

    def faults(self) -> list[str]:
        return JAVA_FAULT.findall(self.log())

    def ask(self, api: str, request: Message, timeout: float = 30) -> Message | None:
        """The response, or None if the node gives none."""
        self.check_alive()
        try:
            with Connection(self.port, timeout) as connection:
                return connection.call(api, request)
        except OSError:
            return None

    def led_quorum(self) -> Message | None:
        """The quorum as this node sees it, if it leads and has committed in its epoch."""
        response = self.ask("DescribeQuorum", DESCRIBE_QUORUM, timeout=2)
        if not response or response["error_code"] != 0:
            return None
        quorum: Message = response["topics"][0]["partitions"][0]
        return quorum if quorum["error_code"] == 0 and quorum["high_watermark"] > 0 else None

    def members(self, endpoint_type: int) -> list[int]:
        """The unfenced brokers or the registered controllers that this node knows."""
        request = {
            "include_cluster_authorized_operations": False,
            "endpoint_type": endpoint_type,
            "include_fenced_brokers": False,
        }
        response = self.ask("DescribeCluster", request, timeout=2)
        return [member["broker_id"] for member in response["brokers"]] if response else []

    def commits(self, marker: str, timeout: float = 30) -> bool:
        """Whether this controller acknowledges a write, which leaves `marker` in the log."""
        response = self.ask("AlterClientQuotas", set_quota(marker), timeout)
        return response is not None and response["entries"][0]["error_code"] == 0
