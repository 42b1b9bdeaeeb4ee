"""Small writes to three voters: one at a time, and as many as they will take."""

from bench.client import load
from bench.figure import Figure
from bench.rounds import steady_leader
from bench.setup import Setup
from tests.cluster.harness.node import Kind, Settings

CONNECTIONS = 256
MEASURED_MS = 10_000


def rate_and_wait(setup: Setup, system: Kind, settings: Settings) -> tuple[float, float]:
    with setup.cluster(system, 3, settings) as cluster:
        cluster.start()
        leader = steady_leader(cluster).address
        warm_up_ms = 1000 * setup.warm_up_seconds[system]
        rate, _ = load("writes", CONNECTIONS, warm_up_ms, MEASURED_MS, leader)
        _, wait = load("writes", 1, 2000, MEASURED_MS, leader)
        return rate, wait


def measure(setup: Setup) -> list[Figure]:
    wait = Figure("One write at a time", "ms", times=30)
    eager_wait = Figure("One write at a time, Kafka's linger at 0", "ms", times=4)
    rate = Figure(f"Writes on {CONNECTIONS} connections", "/s", times=3, more_is_better=True)
    for system in setup.systems:
        stock = eager = rate_and_wait(setup, system, {})
        if system == Kind.KAFKA:
            eager = rate_and_wait(setup, system, {"controller.quorum.append.linger.ms": 0})
        wait.add(system, stock[1])
        eager_wait.add(system, eager[1])
        rate.add(system, max(stock[0], eager[0]))
    return [wait, eager_wait, rate]
