"""Runs the native client in bench/load, whose sources describe each workload."""

import contextlib
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass

from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.node import Node
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.process import DIE_WITH_PARENT, Process
from tests.cluster.harness.programs import BUILD, run
from tests.cluster.harness.waiting import wait_for

LOAD = BUILD / "load"
PATIENCE = 300


def load(workload: str, *arguments: object) -> list[float]:
    output = run(*DIE_WITH_PARENT, LOAD, workload, *arguments, timeout=PATIENCE)
    return [float(word) for word in output.checked().split()]


def time_start(node: Node) -> float:
    """Starts the node, and returns the milliseconds until it has acknowledged a write."""
    command = ["timeout", str(PATIENCE), str(LOAD), "first-write", node.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as client:
        assert client.stdout
        client.stdout.readline()
        started = time.monotonic()
        node.launch()
        return float(client.stdout.readline()) - 1000 * started


@dataclass(frozen=True)
class StandIns:
    process: Process
    epochs: dict[int, int]  # By broker id.


@contextlib.contextmanager
def stand_ins(cluster: Cluster, count: int, first_id: int = 1000) -> Iterator[StandIns]:
    """Brokers that only register, listen and send heartbeats, all in one process."""
    controllers = [node.address for node in cluster.controllers]
    command = [LOAD, "brokers", cluster.id, first_id, free_ports(count)[0], count, *controllers]
    process = Process("the stand-ins", command, cluster.folder / f"brokers-{first_id}.log")

    def unfenced() -> bool:
        process.check_alive()
        return process.log().count("\n") == count

    process.start()
    try:
        wait_for("the stand-ins to be unfenced", unfenced)
        lines = map(str.split, process.log().splitlines())
        yield StandIns(process, {int(broker): int(epoch) for broker, epoch in lines})
    finally:
        process.kill()
