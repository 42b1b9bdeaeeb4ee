"""Failing the leader again and again, with the quorum back at rest before each round."""

import contextlib
import random
import signal
import sys
import time

from bench.client import load
from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.endpoint import set_quota
from tests.cluster.harness.node import Node
from tests.cluster.harness.waiting import wait_for

# Kafka's idle writes and its followers' fetches both recur at this period.
PHASE_MS = 500
WARMING_CONNECTIONS = 20


def warm_up(cluster: Cluster, writes: int) -> None:
    """Has a JVM compile what a round will run: committing, replaying, and refusing as a standby."""
    with contextlib.ExitStack() as stack:
        connections = [
            stack.enter_context(node.connect())
            for node in cluster.controllers
            for _ in range(WARMING_CONNECTIONS)
        ]
        for _ in range(writes // WARMING_CONNECTIONS):
            for connection in connections:
                connection.send("AlterClientQuotas", set_quota("warm-up"))
            for connection in connections:
                connection.receive("AlterClientQuotas")


def steady_leader(cluster: Cluster) -> Node:
    """The leader, once all have caught up with it and it has lasted another second."""

    def lasted() -> Node | None:
        cluster.wait_until_caught_up()
        before = cluster.quorum()
        time.sleep(1)
        steady = cluster.quorum()["leader_epoch"] == before["leader_epoch"]
        return cluster.node(before["leader_id"]) if steady else None

    return wait_for("a steady quorum", lasted)


def time_failovers(
    cluster: Cluster, how: signal.Signals, rounds: int, write_to: list[Node]
) -> list[float]:
    """For each round, the milliseconds from the signal until one of `write_to` takes a write."""
    waits: list[float] = []
    for _ in range(rounds):
        cluster.start()
        warm_up(cluster, writes=200 if waits else 1000)
        leader = steady_leader(cluster)
        addresses = [node.address for node in write_to if node is not leader]
        plan = [how.value, leader.pid, random.randrange(PHASE_MS), *addresses]
        waits += load("failover", cluster.client_config, *plan)
        leader.kill()
        cluster.check_health()
        print(f"{leader.name}, {how.name}: {waits[-1]:,.1f} ms", file=sys.stderr)
    return waits
