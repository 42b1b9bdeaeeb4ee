"""Millions of partitions, of three replicas each, on stand-in brokers."""

import signal
import time
from dataclasses import dataclass, replace

from bench.client import PATIENCE, load, stand_ins, time_start
from bench.figure import Figure
from bench.rounds import steady_leader, time_failovers
from bench.setup import Setup
from bench.usage import live_heap_mib, resident_mib
from tests.cluster.harness.node import Kind, Node
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.wire import Connection

SETTLING_SECONDS = 5
SHORT_LOG = {"metadata.log.segment.bytes": 8 << 20, "metadata.max.retention.bytes": 0}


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
                load("create", "warm-up", shape.topics // 20, shape.partitions, node.address)
                plan = [shape.topics, shape.partitions, node.address]
                creation.add(system, *load("create", "topic", *plan))
                time.sleep(SETTLING_SECONDS)
                used_mib = live_heap_mib if system == Kind.KAFKA else resident_mib
                memory.add(system, used_mib(node))
                for broker, epoch in list(brokers.epochs.items())[: setup.broker_rounds]:
                    fencing.add(system, time_fencing(node, broker, epoch))
                    time.sleep(SETTLING_SECONDS)
                    memory.add(system, used_mib(node))
                for _ in range(setup.broker_rounds):
                    node.kill()
                    restart.add(system, time_start(node))
    return [creation, memory, fencing, restart]


def million(setup: Setup) -> list[Figure]:
    return one_controller(setup, MILLION, setup.systems)


def million_failover(setup: Setup) -> list[Figure]:
    """Keelson alone. Creating, fencing and sending a snapshot must first disturb nobody."""
    if Kind.KEELSON not in setup.systems:
        return []
    figure = Figure(f"{MILLION.name}: failover after SIGKILL", "ms", at_most=60)
    with setup.cluster(Kind.KEELSON, 3, SHORT_LOG) as cluster:
        cluster.start()
        leader = steady_leader(cluster)
        epoch = cluster.quorum()["leader_epoch"]
        with stand_ins(cluster, MILLION.brokers) as brokers:
            absent = cluster.followers()[0]
            absent.kill()
            first_segment = absent.segments()[0]
            load("create", "topic", MILLION.topics, MILLION.partitions, leader.address)
            time_fencing(leader, *next(iter(brokers.epochs.items())))
            wait_for("retention", lambda: leader.segments()[0].name != first_segment.name)
            cluster.start()
            time.sleep(SETTLING_SECONDS)
            assert cluster.quorum()["leader_epoch"] == epoch, "a large operation caused an election"
            unasked = leader.log().count("Fencing broker") - 1
            assert unasked == 0, "a large operation cost a broker's session"
            rounds = setup.rounds[Kind.KEELSON]
            waits = time_failovers(cluster, signal.SIGKILL, rounds, cluster.controllers)
            figure.add(Kind.KEELSON, *waits)
    return [figure]


def larger(setup: Setup) -> list[Figure]:
    """Keelson alone, each figure held against ten times that of a tenth of the topics."""
    if Kind.KEELSON not in setup.systems:
        return []
    figures = []
    for shape in LARGER:
        tenth = one_controller(setup, replace(shape, topics=shape.topics // 10), [Kind.KEELSON])
        for small, large in zip(tenth, one_controller(setup, shape, [Kind.KEELSON]), strict=True):
            figures.append(replace(large, at_most=10 * small.median(Kind.KEELSON)))
    return figures
