"""A quorum of controllers, and brokers around it or in it, each of either kind."""

import enum
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from tests.cluster.harness.agent import Agent
from tests.cluster.harness.endpoint import BROKERS, Endpoint
from tests.cluster.harness.node import (
    Kind,
    Node,
    Settings,
    random_uuid,
    uuid_text,
    write_properties,
)
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.programs import KAFKA_VERSION, Output, java_command, keelson
from tests.cluster.harness.security import PLAINTEXT, Security
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.wire import Message

SMALL_BROKER: dict[str, object] = {
    "broker.heartbeat.interval.ms": 500,
    "auto.create.topics.enable": "false",
    "group.initial.rebalance.delay.ms": 0,
    "log.cleaner.dedupe.buffer.size": 2 << 20,
    "offsets.topic.num.partitions": 3,
    "transaction.state.log.num.partitions": 3,
}
NO_DIRECTORY = uuid_text(bytes(16))


class Voters(enum.StrEnum):
    """How the first voter set is declared."""

    STATIC = "static"
    STANDALONE = "standalone"  # The first controller. The others start as observers.
    INITIAL_CONTROLLERS = "initial-controllers"


def addresses(nodes: Sequence[Endpoint]) -> str:
    return ",".join(node.address for node in nodes)


def only_bootstrap_servers(controllers: Sequence[Endpoint]) -> dict[str, object]:
    """The settings by which a node finds the quorum without a list of its voters."""
    servers = addresses(controllers)
    return {"controller.quorum.voters": None, "controller.quorum.bootstrap.servers": servers}


class Cluster:
    """Nodes are formatted as they are added, each by its own kind's tool, but not started.

    `combined` makes each controller a broker too.
    Leaving the `with` block kills them all. Their logs and data stay in `folder`.
    """

    def __init__(
        self,
        folder: Path,
        agent: Agent,
        kinds: Sequence[Kind],
        voters: Voters = Voters.STATIC,
        settings: Settings | None = None,
        jvm: tuple[str, ...] | None = None,
        release: str = KAFKA_VERSION,
        format_flags: Sequence[str] = (),
        security: Security = PLAINTEXT,
        combined: bool = False,
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.agent = agent
        self.id = random_uuid()
        self.security = security
        self.client_config = write_properties(
            folder / "client.properties", security.client_settings()
        )
        self._release = release
        self._kafka = java_command("kafka.Kafka", jvm, release=release)
        self.controllers = [self._new_node(n, kind) for n, kind in enumerate(kinds, 1)]
        self.brokers: list[Node] = []
        self._shared_settings = {
            **self._settings_to_find_quorum(voters),
            **security.node_settings(),
        }
        voter_flags = self._voter_flags(voters)
        for node, flags in zip(self.controllers, voter_flags, strict=True):
            role = {"process.roles": "controller", "listeners": f"CONTROLLER://{node.address}"}
            if combined:
                node.broker = Endpoint(free_ports(1)[0], security.admin)
                role["process.roles"] = "broker,controller"
                role["listeners"] += f",{security.protocol}://{node.broker.address}"
                self.brokers.append(node)
            node.configure({**self._shared_settings, **role, **(settings or {})})
            self._format(node, [*flags, *security.format_flags, *format_flags])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for node in self.nodes:
            node.kill()
        self.admin("close_admin")

    @property
    def nodes(self) -> list[Node]:
        return list(dict.fromkeys(self.controllers + self.brokers))

    @property
    def bootstrap(self) -> str:
        """Where clients find the brokers."""
        return addresses([node.broker for node in self.brokers])

    def node(self, node_id: int) -> Node:
        return next(node for node in self.nodes if node.id == node_id)

    def live_controllers(self) -> list[Node]:
        return [node for node in self.controllers if node.started and not node.paused]

    def add_broker(self, settings: Settings | None = None, kind: Kind = Kind.KAFKA) -> Node:
        node = self._new_node(101 + len(self.brokers), kind)
        role = {
            "process.roles": "broker",
            "listeners": f"{self.security.protocol}://{node.address}",
        }
        node.configure({**self._shared_settings, **role, **(settings or {})})
        self._format(node, [])
        self.brokers.append(node)
        return node

    def replace_disk(self, node: Node) -> None:
        """Leaves a controller of a dynamic quorum stopped, with nothing but a new directory id."""
        node.kill()
        shutil.rmtree(node.data)
        self._format(node, ["--no-initial-controllers"])

    def start(self, only: Sequence[Node] | None = None) -> None:
        """Starts or resumes every node that is not running, and waits until all are in service."""
        nodes = only or self.nodes
        for node in nodes:
            if node.paused:
                node.resume()
            elif not node.started:
                node.launch()
        for node in nodes:
            node.wait_until_loaded()
        self.wait_until_caught_up()
        # A Kafka controller fetches before it listens, and listens before it has replayed.
        wait_for("the controllers", lambda: all(map(Node.has_metadata, self.live_controllers())))
        if any(node in self.brokers for node in nodes):
            wait_for("the brokers to be unfenced", self._brokers_serve)

    def leader(self) -> Node:
        return self.node(self.quorum()["leader_id"])

    def followers(self) -> list[Node]:
        leader = self.leader()
        return [node for node in self.controllers if node is not leader]

    def quorum(self) -> Message:
        """The leader's answer to DescribeQuorum, once there is a leader."""

        def newest() -> Message | None:
            claims = filter(None, (node.led_quorum() for node in self.live_controllers()))
            return max(claims, key=lambda claim: claim["leader_epoch"], default=None)

        return wait_for("a leader", newest)

    def voters(self) -> dict[int, str]:
        """The directory id of each, which in a static quorum is zero."""
        voters = self.quorum()["current_voters"]
        return {voter["replica_id"]: uuid_text(voter["replica_directory_id"]) for voter in voters}

    def wait_until_caught_up(self) -> None:
        """Until every running controller has all that is committed by now."""
        target = self.quorum()["high_watermark"]
        now_ms = time.time_ns() // 1_000_000

        def caught_up() -> bool:
            quorum = self.quorum()
            # An older fetch may have come from a process that has since been restarted.
            current = {
                (replica["replica_id"], uuid_text(replica["replica_directory_id"]))
                for replica in quorum["current_voters"] + quorum["observers"]
                if replica["log_end_offset"] >= target and replica["last_fetch_timestamp"] >= now_ms
            }
            # Kafka dates a held fetch from its answer, which may outlive the disk that it was for.
            return all(
                (node.id, NO_DIRECTORY) in current or (node.id, node.directory_id()) in current
                for node in self.live_controllers()
            )

        wait_for("the controllers to catch up", caught_up)

    def write(self, marker: str) -> Node:
        """Commits a record that holds `marker`, and returns the controller that acknowledged it."""

        def attempt() -> Node | None:
            leader = self.leader()
            return leader if leader.commits(marker) else None

        return wait_for(f"a controller to commit {marker}", attempt)

    def admin(self, operation: str, **arguments: object) -> Any:
        """Calls the agent, whose clients go through the brokers."""
        settings = self.security.client_settings()
        return self.agent.call(
            operation, brokers=self.bootstrap, client_settings=settings, **arguments
        )

    def tool(self, command: str, *arguments: object, stdin: str = "") -> Output:
        """Runs one of Kafka's tools through the brokers or, if there are none, the controllers."""
        if self.brokers:
            bootstrap = ["--bootstrap-server", self.bootstrap]
        else:
            bootstrap = ["--bootstrap-controller", addresses(self.live_controllers())]
        return self.agent.tool(command, *bootstrap, *self.client_flags(), *arguments, stdin=stdin)

    def client_flags(self) -> list[str]:
        """What a command needs to get in."""
        return [] if self.security is PLAINTEXT else ["--command-config", str(self.client_config)]

    def check_health(self) -> None:
        """Raises if a node has died by itself, or has logged a fault."""
        for node in self.nodes:
            node.check_alive()
            if faults := node.faults():
                raise RuntimeError(f"{node.name} logged a fault: {faults[0]}")

    def _new_node(self, node_id: int, kind: Kind) -> Node:
        node = Node(node_id, kind, self.folder, self._kafka)
        node.credentials = self.security.admin
        if options := self.security.kafka_opts:
            # The second stands for Kafka's script, which hands the first to the JVM.
            node.environment = {"KAFKA_OPTS": options, "JAVA_TOOL_OPTIONS": options}
        return node

    def _brokers_serve(self) -> bool:
        running = [node for node in self.brokers if node.started and not node.paused]
        for node in running:
            node.check_alive()
        ids = {node.id for node in running}
        return all(ids <= set(node.broker.members(BROKERS)) for node in running)

    def _settings_to_find_quorum(self, voters: Voters) -> Settings:
        if voters == Voters.STATIC:
            key, entries = "voters", [f"{node.id}@{node.address}" for node in self.controllers]
        else:
            key, entries = "bootstrap.servers", [node.address for node in self.controllers]
        return {
            f"controller.quorum.{key}": ",".join(entries),
            "controller.listener.names": "CONTROLLER",
        }

    def _voter_flags(self, voters: Voters) -> list[list[str]]:
        """What each controller's format command says about the voters."""
        count = len(self.controllers)
        if voters == Voters.INITIAL_CONTROLLERS:
            entries = (f"{node.id}@{node.address}:{random_uuid()}" for node in self.controllers)
            return [["--initial-controllers", ",".join(entries)]] * count
        if voters == Voters.STANDALONE:
            return [["--standalone"]] + [["--no-initial-controllers"]] * (count - 1)
        return [[]] * count

    def _format(self, node: Node, flags: list[str]) -> None:
        arguments = ["format", "-t", self.id, "-c", node.config, *flags]
        if node.kind == Kind.KEELSON:
            keelson("storage", *arguments).checked()
        else:
            self.agent.tool("storage", *arguments, release=self._release).checked()
