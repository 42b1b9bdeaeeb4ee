"""A quorum of controllers of either kind, and Kafka brokers around it."""

import enum
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from tests.cluster.harness.agent import Agent
from tests.cluster.harness.endpoint import BROKERS
from tests.cluster.harness.node import Kind, Node, Settings, random_uuid
from tests.cluster.harness.programs import QUICK_JVM, keelson
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.wire import Message


class Voters(enum.StrEnum):
    """How the first voter set is declared."""

    STATIC = "static"
    STANDALONE = "standalone"
    INITIAL_CONTROLLERS = "initial-controllers"


class Cluster:
    """Nodes are formatted as they are added, each by its own kind's tool, but not started.

    Leaving the `with` block kills them all. Their logs and data stay in `folder`.
    """

    def __init__(
        self,
        folder: Path,
        agent: Agent,
        kinds: Sequence[Kind],
        voters: Voters = Voters.STATIC,
        settings: Settings | None = None,
        jvm: tuple[str, ...] = QUICK_JVM,
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.agent = agent
        self.id = random_uuid()
        self.controllers = [Node(n, kind, folder, jvm) for n, kind in enumerate(kinds, 1)]
        self.brokers: list[Node] = []
        self._jvm = jvm
        self._shared_settings = self._settings_to_find_quorum(voters)
        flags = self._format_flags(voters)
        for node in self.controllers:
            role = {"process.roles": "controller", "listeners": f"CONTROLLER://{node.address}"}
            node.configure({**self._shared_settings, **role, **(settings or {})})
            self._format(node, flags)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for node in self.nodes:
            node.kill()
        self.admin("close_admin")

    @property
    def nodes(self) -> list[Node]:
        return self.controllers + self.brokers

    def node(self, node_id: int) -> Node:
        return next(node for node in self.nodes if node.id == node_id)

    def add_broker(self, settings: Settings | None = None) -> Node:
        node = Node(101 + len(self.brokers), Kind.KAFKA, self.folder, self._jvm)
        role = {"process.roles": "broker", "listeners": f"PLAINTEXT://{node.address}"}
        node.configure({**self._shared_settings, **role, **(settings or {})})
        self._format(node, [])
        self.brokers.append(node)
        return node

    def start(self) -> None:
        """Starts or resumes every node that is not running, and waits until all are in service."""
        for node in self.nodes:
            if node.paused:
                node.resume()
            elif not node.started:
                node.start()
        self.wait_until_caught_up()
        # A Kafka controller fetches before it listens.
        wait_for("the controllers to answer", lambda: all(n.answers() for n in self.controllers))
        if self.brokers:
            wait_for("the brokers to be unfenced", self._brokers_serve)

    def leader(self) -> Node:
        return self.node(self.quorum()["leader_id"])

    def followers(self) -> list[Node]:
        leader = self.leader()
        return [node for node in self.controllers if node is not leader]

    def quorum(self) -> Message:
        """The leader's answer to DescribeQuorum, once there is a leader."""

        def newest() -> Message | None:
            claims = filter(None, (node.led_quorum() for node in self._live_controllers()))
            return max(claims, key=lambda claim: claim["leader_epoch"], default=None)

        return wait_for("a leader", newest)

    def wait_until_caught_up(self) -> None:
        """Until every running controller has all that is committed by now."""
        target = self.quorum()["high_watermark"]
        now_ms = time.time_ns() // 1_000_000

        def caught_up() -> bool:
            # An older fetch may have come from a process that has since been restarted.
            current = {
                voter["replica_id"]
                for voter in self.quorum()["current_voters"]
                if voter["log_end_offset"] >= target and voter["last_fetch_timestamp"] >= now_ms
            }
            return all(node.id in current for node in self._live_controllers())

        wait_for("the controllers to catch up", caught_up)

    def write(self, marker: str) -> Node:
        """Commits a record that holds `marker`, and returns the controller that acknowledged it."""

        def attempt() -> Node | None:
            leader = self.leader()
            return leader if leader.commits(marker) else None

        return wait_for(f"a controller to commit {marker}", attempt)

    def admin(self, operation: str, **arguments: object) -> Any:
        """Calls the agent, whose clients go through the brokers."""
        brokers = ",".join(node.address for node in self.brokers)
        return self.agent.call(operation, brokers=brokers, **arguments)

    def check_health(self) -> None:
        """Raises if a node has died by itself, or a Java one has logged a fault."""
        for node in self.nodes:
            node.check_alive()
            if faults := node.faults():
                raise RuntimeError(f"{node.name} logged a fault: {faults[0]}")

    def _live_controllers(self) -> list[Node]:
        return [node for node in self.controllers if node.started and not node.paused]

    def _brokers_serve(self) -> bool:
        return all(len(node.members(BROKERS)) == len(self.brokers) for node in self.brokers)

    def _settings_to_find_quorum(self, voters: Voters) -> Settings:
        if voters == Voters.STATIC:
            key, entries = "voters", [f"{node.id}@{node.address}" for node in self.controllers]
        else:
            key, entries = "bootstrap.servers", [node.address for node in self.controllers]
        return {
            f"controller.quorum.{key}": ",".join(entries),
            "controller.listener.names": "CONTROLLER",
        }

    def _format_flags(self, voters: Voters) -> list[str]:
        if voters == Voters.INITIAL_CONTROLLERS:
            entries = (f"{node.id}@{node.address}:{random_uuid()}" for node in self.controllers)
            return ["--initial-controllers", ",".join(entries)]
        return ["--standalone"] if voters == Voters.STANDALONE else []

    def _format(self, node: Node, flags: list[str]) -> None:
        tool = keelson if node.kind == Kind.KEELSON else self.agent.tool
        tool("storage", "format", "-t", self.id, "-c", node.config, *flags).checked()
