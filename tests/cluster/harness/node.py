"""One controller, broker or both, with its settings and its directory."""

import base64
import enum
import re
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path

from tests.cluster.harness.endpoint import Endpoint
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.process import Process
from tests.cluster.harness.programs import KEELSON
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.wire import Message

Settings = Mapping[str, object]

# How Kafka reports metadata that it could not apply, and how a sanitizer reports on Keelson.
FAULT = re.compile(r"^.*(?:Encountered [\w ]*fault|SUMMARY: \w+Sanitizer).*$", re.MULTILINE)
# Kafka logs this before it first speaks to a peer, so no controller can delay it.
LOADED = "raft-io-thread]: Starting"
# Loading is all computation, and takes a multiple of its time when other JVMs load beside it.
LOADING_DEADLINE = 60.0


class Kind(enum.StrEnum):
    KEELSON = "keelson"
    KAFKA = "kafka"


def uuid_text(uuid: bytes) -> str:
    return base64.urlsafe_b64encode(uuid).decode().rstrip("=")


def random_uuid() -> str:
    # The first byte keeps the text from starting with a dash, as a flag does.
    return uuid_text(b"\x01" + secrets.token_bytes(15))


def write_properties(file: Path, settings: Settings) -> Path:
    file.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    return file


class Node(Process, Endpoint):
    def __init__(self, node_id: int, kind: Kind, parent: Path, kafka: Sequence[str]) -> None:
        """`kafka` is the command that stands for kafka-server-start.sh."""
        self.id = node_id
        self._programs = {Kind.KEELSON: [str(KEELSON), "start"], Kind.KAFKA: kafka}
        Endpoint.__init__(self, free_ports(1)[0])
        # A combined node's own port is its controller's, and its broker has another.
        self.broker: Endpoint = self
        self.data = parent / f"node-{node_id}"
        self.config = parent / f"node-{node_id}.properties"
        self.settings: dict[str, object] = {}
        Process.__init__(self, "", [], parent / f"node-{node_id}.log")
        self.become(kind, [self.config])
        self.configure({"node.id": node_id, "log.dirs": self.data})

    @property
    def metadata_folder(self) -> Path:
        return self.data / "__cluster_metadata-0"

    def become(self, kind: Kind, arguments: Sequence[object]) -> None:
        """Chooses what the next start runs."""
        self.kind = kind
        self.name = f"{kind} node {self.id}"
        self.command = [*self._programs[kind], *map(str, arguments)]

    def start(self) -> None:
        self.launch()
        self.wait_until_loaded()

    def launch(self) -> None:
        """Does not wait, so that nodes can load side by side, or be timed."""
        super().start()

    def wait_until_loaded(self) -> None:
        """Keeps the start of a JVM out of the deadlines for what the cluster does next."""
        if self.kind == Kind.KAFKA:
            wait_for(
                f"{self.name} to load",
                lambda: self.exited or LOADED in self.log_of_this_run(),
                LOADING_DEADLINE,
            )

    def configure(self, settings: Settings) -> None:
        """A value of None removes the setting."""
        self.settings = {k: v for k, v in {**self.settings, **settings}.items() if v is not None}
        write_properties(self.config, self.settings)

    def move(self) -> None:
        """Gives a dedicated controller a new port, from its next start."""
        [self.port] = free_ports(1)
        self.address = f"127.0.0.1:{self.port}"
        self.configure({"listeners": f"CONTROLLER://{self.address}"})

    def directory_id(self) -> str:
        lines = (self.data / "meta.properties").read_text().splitlines()
        return dict(line.split("=") for line in lines if not line.startswith("#"))["directory.id"]

    def segments(self) -> list[Path]:
        return sorted(self.metadata_folder.glob("*.log"))

    def snapshots(self) -> list[Path]:
        return sorted(self.metadata_folder.glob("0*.checkpoint"))

    def contents(self) -> dict[Path, bytes]:
        """Of every file in its directory."""
        return {file: file.read_bytes() for file in self.data.rglob("*") if file.is_file()}

    def faults(self) -> list[str]:
        return FAULT.findall(self.log())

    def ask(self, api: str, request: Message, timeout: float = 30) -> Message | None:
        self.check_alive()
        return super().ask(api, request, timeout)
