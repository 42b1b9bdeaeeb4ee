"""Three nodes that are both broker and controller, as Kafka's Java clients find them."""

import itertools
import random
import shutil
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from bench.fencing import HEARTBEAT_MS
from bench.figure import Figure
from bench.messages import MESSAGES_PER_MIB, Messages
from bench.setup import Setup
from bench.usage import cpu_seconds, peak_resident_mib
from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.node import Kind, Node
from tests.cluster.harness.topics import in_sync
from tests.cluster.harness.waiting import DEADLINE, wait_for

LEADERS = [1, 2, 3, 1, 2, 3]  # Of each partition.
# Three copies stay below the tenth of memory at which Linux starts to write back.
ROUND_MIB = 512
LOAD_ROUNDS = 5
# Each reads everything. One alone would measure its own thread, and leave the brokers idle.
CONSUMERS = 4
CLIENT_WARM_UP_SECONDS = 10
# Kafka would otherwise keep a deleted topic for a minute, and write it out during later rounds.
PROMPT_DELETION = {"log.segment.delete.delay.ms": 100, "log.initial.task.delay.ms": 100}


@dataclass(frozen=True)
class Flow:
    mib_per_second: float
    cpu_ms_per_gib: float  # Of the three nodes together.


@contextmanager
def combined(setup: Setup, system: Kind) -> Iterator[Cluster]:
    with setup.cluster(system, 3, PROMPT_DELETION, combined=True) as cluster:
        yield cluster
        cluster.check_health()
    for node in cluster.nodes:
        shutil.rmtree(node.data)


def load_round(client: Messages, cluster: Cluster, topic: str) -> tuple[Flow, Flow]:
    """Fills a new topic, reads it back, and deletes it."""

    def flow(operation: str, mib: int, *numbers: int) -> Flow:
        before = sum(map(cpu_seconds, cluster.nodes))
        seconds = client.time(operation, cluster, topic, *numbers)
        used = sum(map(cpu_seconds, cluster.nodes)) - before
        return Flow(mib / seconds, 1000 * used / (mib / 1024))

    def is_gone() -> bool:
        return not any(any(node.data.glob(f"{topic}-*")) for node in cluster.nodes)

    client.time("create", cluster, topic, *LEADERS)
    in_sync(cluster, topic)
    count = ROUND_MIB * MESSAGES_PER_MIB
    written = flow("produce", ROUND_MIB, count)
    read = flow("consume", CONSUMERS * ROUND_MIB, CONSUMERS, len(LEADERS), count)
    cluster.admin("delete_topic", topic=topic)
    wait_for(f"{topic} to leave the disk", is_gone)
    rates = f"{written.mib_per_second:,.0f} MiB/s in, {read.mib_per_second:,.0f} out"
    print(f"{cluster.nodes[0].kind}, {topic}: {rates}", file=sys.stderr)
    return written, read


def warm_up(client: Messages, cluster: Cluster, seconds: float) -> None:
    until = time.monotonic() + seconds
    numbers = itertools.count()
    while time.monotonic() < until:
        load_round(client, cluster, f"warm-up-{next(numbers)}")


def time_stall(client: Messages, cluster: Cluster, number: int) -> float:
    """One victim in three also leads the quorum, as it would by chance."""
    cluster.start()
    victim = cluster.leader() if number % 3 == 2 else random.choice(cluster.followers())
    topic = f"stall-{number}"
    client.time("create", cluster, topic, victim.id)
    assert in_sync(cluster, topic)[0]["leader"] == victim.id
    time.sleep(random.randrange(HEARTBEAT_MS) / 1000)
    stall: float = cluster.admin("time_outage", topic=topic, pid=victim.pid)
    victim.kill()
    print(f"{victim.name}, stall: {stall:,.1f} ms", file=sys.stderr)
    return stall


def wait_for_port(node: Node) -> None:
    """Spares the client its growing pauses between attempts, which would be timed too."""
    started = time.monotonic()
    while (waited := time.monotonic() - started) < DEADLINE:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", node.broker.port)) == 0:
                return
        node.check_alive()
        time.sleep(max(0.001, waited / 200))
    raise TimeoutError(f"{node.name} did not open its port")


def time_first_message(client: Messages, cluster: Cluster) -> float:
    started = time.monotonic()
    for node in cluster.nodes:
        node.launch()
    for node in cluster.nodes:
        wait_for_port(node)
    client.time("create", cluster, "first", 1)
    client.time("produce", cluster, "first", 1)
    client.time("consume", cluster, "first", 1, 1, 1)
    elapsed = 1000 * (time.monotonic() - started)
    print(f"{cluster.nodes[0].kind}, first message: {elapsed:,.1f} ms", file=sys.stderr)
    return elapsed


def measure(setup: Setup) -> list[Figure]:
    start = Figure("Three nodes: start to first message consumed", "ms", times=15)
    stall = Figure("Three nodes: a producer's stall, its leader killed", "ms", times=20)
    rates = [
        Figure(f"Three nodes: {work}", "MiB/s", times=1, more_is_better=True)
        for work in ("produce", "consume")
    ]
    costs = [Figure(f"Three nodes: CPU for a GiB {how}", "ms") for how in ("produced", "consumed")]
    memory = Figure("Three nodes: peak resident memory", "MiB", times=5)
    with Messages(setup.folder) as client:
        with combined(setup, Kind.KEELSON) as cluster:
            time_first_message(client, cluster)  # Only to load the client's classes.
        # Kafka first, whose long warm-up is the client's too.
        for system in sorted(setup.systems, key=lambda system: system != Kind.KAFKA):
            rounds = setup.broker_rounds * (1 if system == Kind.KAFKA else 3)
            for _ in range(rounds - 1):
                with combined(setup, system) as cluster:
                    start.add(system, time_first_message(client, cluster))
            with combined(setup, system) as cluster:
                start.add(system, time_first_message(client, cluster))
                warm_up(client, cluster, max(CLIENT_WARM_UP_SECONDS, setup.warm_up_seconds[system]))
                for number in range(LOAD_ROUNDS):
                    flows = load_round(client, cluster, f"load-{number}")
                    for flow, rate, cost in zip(flows, rates, costs, strict=True):
                        rate.add(system, flow.mib_per_second)
                        cost.add(system, flow.cpu_ms_per_gib)
                memory.add(system, sum(map(peak_resident_mib, cluster.nodes)))
                for number in range(rounds):
                    stall.add(system, time_stall(client, cluster, number))
    return [start, stall, *rates, *costs, memory]
