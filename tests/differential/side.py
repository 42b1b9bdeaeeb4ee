"""One directory, whichever controller runs on it, and all that its log has said so far."""

import io
from dataclasses import dataclass
from pathlib import Path

from tests.cluster.harness.errors import NOT_CONTROLLER
from tests.cluster.harness.node import Kind, Node, Settings
from tests.cluster.harness.programs import java_command, keelson
from tests.cluster.harness.state import offset_of
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.wire import (
    Connection,
    Message,
    envelope,
    read_response,
    request_bytes,
)
from tests.differential.aliases import TOKEN_SECRET, Aliases
from tests.differential.records import Record, records_in, whole_batches
from tests.differential.state import State

CLUSTER_ID = "AWRpZmZlcmVudGlhbC10ZQ"
NODE_ID = 1
CONTROLLER_REGISTRATION = 15  # The metadata.version from which a controller registers itself.
DAY_MS = 86_400_000

# Nothing happens unless a request asks for it.
TIMELESS = {
    "broker.session.timeout.ms": DAY_MS,
    "keelson.broker.fast.fencing.enable": "false",
    "metadata.max.idle.interval.ms": 0,
    "auto.leader.rebalance.enable": "false",
    "unclean.leader.election.interval.ms": DAY_MS,
    "controller.quorum.append.linger.ms": 0,
}


@dataclass(frozen=True)
class Setup:
    """How both controllers are formatted and configured."""

    release: str
    static_voters: bool
    settings: Settings


@dataclass(frozen=True)
class Call:
    api: str
    request: Message
    version: int | None = None
    user: str | None = None  # Whom an Envelope names, if the request goes in one.
    by_token: bool = False

    def __str__(self) -> str:
        sender = f" for {self.user}" if self.user else ""
        return f"{self.api} v{self.version}{sender}: {self.request}"


class Side:
    def __init__(self, folder: Path, kind: Kind, setup: Setup) -> None:
        folder.mkdir(parents=True)
        self.node = Node(NODE_ID, kind, folder, java_command("kafka.Kafka"))
        self.aliases = Aliases()
        self.state = State()
        self.deleted_with_configs: set[str] = set()  # Names of topics.
        self._history: list[Record] = []
        self._bytes_read = 0
        self._registered = False
        self._connection: Connection | None = None
        self._format(setup)

    @property
    def is_kafka(self) -> bool:
        return self.node.kind == Kind.KAFKA

    def start(self) -> None:
        self._registered = False
        self.node.start()

    def connect(self) -> None:
        wait_for(f"{self.node.name} to lead", self.node.led_quorum)
        wait_for("the first records", lambda: self.new_records() or self.state)
        self.disconnect()
        self._connection = Connection(self.node.port)
        stranger = Call("BrokerHeartbeat", {"broker_id": 999})
        wait_for("it to be active", lambda: self.ask(stranger)["error_code"] != NOT_CONTROLLER)

    def stop(self) -> None:
        self.disconnect()
        self.node.stop()

    def disconnect(self) -> None:
        if self._connection:
            self._connection.socket.close()

    def hand_over(self) -> None:
        """Puts the other kind of controller on this directory."""
        other = Kind.KEELSON if self.is_kafka else Kind.KAFKA
        self.node.become(other, [self.node.config])

    def ask(self, call: Call) -> Message:
        """The response as it came, with the controller's own ids in it."""
        assert self._connection
        request = self.aliases.reveal(call.request)
        if call.user is None:
            return self._connection.call(call.api, request, call.version)
        inner = request_bytes(call.api, request, call.version)
        outer = self._connection.call("Envelope", envelope(inner, call.user, call.by_token))
        if outer["error_code"]:
            return {"envelope": outer}
        return read_response(call.api, io.BytesIO(outer["response_data"]), call.version)

    def new_records(self) -> list[Record]:
        """Those that requests have caused since the last call. They are replayed too."""
        records = self._read_log()

        def has_registered() -> bool:
            records.extend(self._read_log())
            return self._registered

        if self.state.level() >= CONTROLLER_REGISTRATION and not self._registered:
            wait_for(f"{self.node.name} to register itself", has_registered)
        return records

    def snapshots(self) -> list[Path]:
        """Without the one that holds the bootstrap records."""
        return [file for file in self.node.snapshots() if offset_of(file) > 0]

    def read_snapshot(self, file: Path) -> State:
        state = State()
        for batch in whole_batches(file.read_bytes()):
            for record in records_in(batch):
                state.replay(record.name, self._hide(record))
        return state

    def state_before(self, offset: int) -> State:
        state = State()
        for record in self._history:
            if record.offset < offset:
                state.replay(record.name, record.fields)
        return state

    def _format(self, setup: Setup) -> None:
        node = self.node
        voters = {"controller.quorum.voters": f"{NODE_ID}@{node.address}"}
        servers = {"controller.quorum.bootstrap.servers": node.address}
        role = {
            "process.roles": "controller",
            "listeners": f"CONTROLLER://{node.address}",
            "controller.listener.names": "CONTROLLER",
            "delegation.token.secret.key": TOKEN_SECRET,
            "metadata.log.max.record.bytes.between.snapshots": 8000,
        }
        node.configure(role | (voters if setup.static_voters else servers) | TIMELESS)
        node.configure(setup.settings)
        flags = [] if setup.static_voters else ["--standalone"]
        flags += ["--release-version", setup.release]
        keelson("storage", "format", "-t", CLUSTER_ID, "-c", node.config, *flags).checked()

    def _segment(self) -> Path:
        [only] = self.node.segments()
        return only

    def _read_log(self) -> list[Record]:
        with self._segment().open("rb") as log:
            log.seek(self._bytes_read)
            batches = list(whole_batches(log.read()))
        self._bytes_read += sum(map(len, batches))
        caused = []
        for record in (record for batch in batches for record in records_in(batch)):
            if is_own_registration(record):
                self._registered = True
            elif record.name != "NoOpRecord":
                self.aliases.offsets.append(record.offset)
                caused.append(record)
            self.aliases.learn(record)
            hidden = Record(record.offset, record.name, record.version, self._hide(record))
            self._history.append(hidden)
            if hidden.name == "RemoveTopicRecord":
                name = self.state["topic", hidden.fields["topic_id"]]["name"]
                self.deleted_with_configs |= {name} & self.state.configured_topics()
            self.state.replay(hidden.name, hidden.fields)
        return caused

    def _hide(self, record: Record) -> Message:
        fields: Message = self.aliases.hide(record.fields)
        if is_own_registration(record):
            listeners = [listener | {"port": None} for listener in fields["end_points"]]
            return fields | {"incarnation_id": None, "end_points": listeners}
        return fields


def is_own_registration(record: Record) -> bool:
    return record.name == "RegisterControllerRecord" and record.fields["controller_id"] == NODE_ID
