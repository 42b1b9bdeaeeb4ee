"""What a node believes, as Kafka's decoder reads it from that node's own snapshots."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.node import Node
from tests.cluster.harness.waiting import wait_for

# The setting that every node needs whose state is to be read.
FREQUENT_SNAPSHOTS = {"metadata.log.max.snapshot.interval.ms": 1000}


def offset_of(file: Path) -> int:
    """Where a segment starts, or a snapshot ends."""
    return int(file.name[:20])


def without_order(value: Any) -> Any:
    """Kafka lists features and listeners in hash order. Lists of numbers keep theirs."""
    if isinstance(value, dict):
        return {key: without_order(inner) for key, inner in value.items()}
    if isinstance(value, list) and all(isinstance(element, dict) for element in value):
        return sorted(map(without_order, value), key=json.dumps)
    return value


class State:
    def __init__(self, dump: str) -> None:
        payloads = (line.partition(" payload: ")[2] for line in dump.splitlines())
        self._records = [without_order(json.loads(payload)) for payload in payloads if payload]

    def records(self, *types: str) -> set[str]:
        """As text, to be compared with those of another node or time. By default all of them."""
        return {json.dumps(r) for r in self._records if not types or r["type"] in types}

    def clients_with_quotas(self) -> set[str]:
        quotas = (r["data"] for r in self._records if r["type"] == "CLIENT_QUOTA_RECORD")
        return {entity["entityName"] for quota in quotas for entity in quota["entity"]}


def states(cluster: Cluster, nodes: Iterable[Node]) -> list[State]:
    """The state of each node, with everything in it that is committed by now."""
    committed = cluster.quorum()["high_watermark"]

    def copy_of_snapshot(node: Node) -> Path | None:
        node.check_alive()
        recent = [file for file in node.snapshots() if offset_of(file) > committed]
        if not recent:
            return None
        folder = cluster.folder / f"snapshots-{node.id}"
        folder.mkdir(exist_ok=True)
        try:
            return shutil.copyfile(recent[-1], folder / recent[-1].name)
        except FileNotFoundError:
            return None  # Retention came first, so there is a newer one.

    def state(node: Node) -> State:
        file = wait_for(f"a snapshot by {node.name}", lambda: copy_of_snapshot(node))
        return State(cluster.agent.dump([file]))

    return [state(node) for node in nodes]
