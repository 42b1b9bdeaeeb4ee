"""Millions of partitions, of three replicas each, on stand-in brokers."""

import signal
import time
from dataclasses import dataclass

from bench.client import PATIENCE, load, stand_ins, time_start
from bench.figure import Figure
from bench.rounds import steady_leader, time_failovers
from bench.setup import Setup
from bench.usage import live_heap_mib, resident_mib
from tests.cluster.harness.node import Kind, Node
from tests.cluster.harness.wire import Connection

SETTLING_SECONDS = 5


@dataclass(frozen=True)
class Shape:
    name: str
    topics: int
    partitions: int  # Of each topic.
    brokers: int


MILLION = Shape("1M partitions", topics=10_000, partitions=100, brokers=10)
LARGER = [
    Shape("10M partitions, 1,000 brokers", topics=100_000, partitions=100, brokers=1000),
    Shape("1M topics", topics=1_000_000, partitions=1, brokers=10),
]


def time_fencing(node: Node, broker: int, epoch: int) -> float:
    """The broker asks for it, and is answered once it has committed."""
    beat = {"broker_id": broker, "broker_epoch": epoch, "current_metadata_offset": epoch}
    with Connection(node.port, PATIENCE) as connection:
        assert not connection.call("BrokerHeartbeat", beat)["is_fenced"]
        started = time.perf_counter()
        answer = connection.call("BrokerHeartbeat", beat | {"want_fence": True})
        assert answer["error_code"] == 0 and answer["is_fenced"]
        return 1000 * (time.perf_counter() - started)


def one_controller(setup: Setup, shape: Shape, systems: list[Kind]) -> list[Figure]:
    has_targets = shape == MILLION
    creation, memory, fencing, restart = (
        Figure(f"{shape.name}: {work}", unit, times if has_targets else None)
        for work, unit, times in [
            ("create them", "ms", 15),
            (
                "resident memory, against a live heap" if has_targets else "resident memory",
                "MiB",
                3,
            ),
            ("fence one broker", "ms", 15),
            ("restart to first write", "ms", 25),
        ]
    )
    for system in systems:
        with setup.cluster(system, 1, heap="6G") as cluster:
            cluster.start()
            [node] = cluster.controllers
            with stand_ins(cluster, shape.brokers) as brokers:
                load("create", "warm-up", 100, shape.partitions, node.address)
                plan = [shape.topics, shape.partitions, node.address]
                creation.add(system, *load("create", "topic", *plan))
                time.sleep(SETTLING_SECONDS)
                memory.add(system, (live_heap_mib if system == Kind.KAFKA else resident_mib)(node))
                for broker, epoch in list(brokers.epochs.items())[: setup.broker_rounds]:
                    fencing.add(system, time_fencing(node, broker, epoch))
                    time.sleep(SETTLING_SECONDS)
                for _ in range(setup.broker_rounds):
                    node.kill()
                    restart.add(system, time_start(node))
    return [creation, memory, fencing, restart]


def million(setup: Setup) -> list[Figure]:
    return one_controller(setup, MILLION, setup.systems)


def million_failover(setup: Setup) -> list[Figure]:
    """Keelson alone. The quorum must also get through the creation without an election."""
    if Kind.KEELSON not in setup.systems:
        return []
    figure = Figure(f"{MILLION.name}: failover after SIGKILL", "ms", at_most=60)
    with setup.cluster(Kind.KEELSON, 3) as cluster:
        cluster.start()
        leader = steady_leader(cluster)
        epoch = cluster.quorum()["leader_epoch"]
        with stand_ins(cluster, MILLION.brokers) as brokers:
            load("create", "topic", MILLION.topics, MILLION.partitions, leader.address)
            time_fencing(leader, *next(iter(brokers.epochs.items())))
            time.sleep(SETTLING_SECONDS)
            assert cluster.quorum()["leader_epoch"] == epoch, "a large operation caused an election"
            rounds = setup.rounds[Kind.KEELSON]
            waits = time_failovers(cluster, signal.SIGKILL, rounds, cluster.controllers)
            figure.add(Kind.KEELSON, *waits)
    return [figure]


def larger(setup: Setup) -> list[Figure]:
    """Keelson alone."""
    if Kind.KEELSON not in setup.systems:
        return []
    return [figure for shape in LARGER for figure in one_controller(setup, shape, [Kind.KEELSON])]
