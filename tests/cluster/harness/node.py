"""One controller or broker, with its settings and its directory."""

import base64
import enum
import re
import secrets
from collections.abc import Mapping
from pathlib import Path

from tests.cluster.harness.endpoint import Endpoint
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.process import Process
from tests.cluster.harness.programs import KEELSON, java_command
from tests.cluster.harness.wire import Message

Settings = Mapping[str, object]

# How Kafka's fault handlers report metadata that they could not apply.
JAVA_FAULT = re.compile(r"^.*Encountered [\w ]*fault.*$", re.MULTILINE)


class Kind(enum.StrEnum):
    KEELSON = "keelson"
    KAFKA = "kafka"


def random_uuid() -> str:
    # The first byte keeps the text from starting with a dash, as a flag does.
    return base64.urlsafe_b64encode(b"\x01" + secrets.token_bytes(15)).decode().rstrip("=")


class Node(Process, Endpoint):
    def __init__(self, node_id: int, kind: Kind, parent: Path, jvm: tuple[str, ...]) -> None:
        self.id = node_id
        self.kind = kind
        Endpoint.__init__(self, free_ports(1)[0])
        self.data = parent / f"node-{node_id}"
        self.config = parent / f"node-{node_id}.properties"
        self.settings: dict[str, object] = {}
        program = [KEELSON, "start"] if kind == Kind.KEELSON else java_command("kafka.Kafka", jvm)
        log_file = parent / f"node-{node_id}.log"
        Process.__init__(self, f"{kind} node {node_id}", [*program, self.config], log_file)
        self.configure({"node.id": node_id, "log.dirs": self.data})

    def configure(self, settings: Settings) -> None:
        self.settings |= settings
        self.config.write_text("".join(f"{k}={v}\n" for k, v in self.settings.items()))

    def segments(self) -> list[Path]:
        return sorted((self.data / "__cluster_metadata-0").glob("*.log"))

    def faults(self) -> list[str]:
        return JAVA_FAULT.findall(self.log())

    def ask(self, api: str, request: Message, timeout: float = 30) -> Message | None:
        self.check_alive()
        return super().ask(api, request, timeout)
