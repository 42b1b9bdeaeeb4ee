"""From a signal to the leader until a new write is acknowledged."""

import signal

from bench.figure import Figure
from bench.rounds import time_failovers
from bench.setup import Setup
from tests.cluster.harness.certificates import Authority
from tests.cluster.harness.node import Kind
from tests.cluster.harness.security import sasl_ssl

TARGETS = {signal.SIGKILL: 100, signal.SIGTERM: 50, signal.SIGSTOP: 7}


def direct(setup: Setup) -> list[Figure]:
    figures = {
        how: Figure(f"Failover after {how.name}", "ms", TARGETS[how]) for how in setup.signals
    }
    for system in setup.systems:
        with setup.cluster(system, 3) as cluster:
            for how, figure in figures.items():
                rounds = setup.rounds[system]
                figure.add(system, *time_failovers(cluster, how, rounds, cluster.controllers))
    return list(figures.values())


def secured(setup: Setup) -> list[Figure]:
    """Only Keelson, which is held against itself. The two quorums take turns."""
    if Kind.KEELSON not in setup.systems:
        return []
    security = sasl_ssl(Authority(setup.folder / "authority"), "SCRAM-SHA-512")
    plain = Figure("Failover after SIGKILL, without security", "ms")
    secure = Figure("Failover after SIGKILL, with TLS, SCRAM and ACLs", "ms")
    with (
        setup.cluster(Kind.KEELSON, 3) as first,
        setup.cluster(Kind.KEELSON, 3, security=security) as second,
    ):
        for _ in range(setup.rounds[Kind.KEELSON]):
            for figure, cluster in ((plain, first), (secure, second)):
                waits = time_failovers(cluster, signal.SIGKILL, 1, cluster.controllers)
                figure.add(Kind.KEELSON, *waits)
    secure.at_most = 2 * plain.median(Kind.KEELSON)
    return [plain, secure]


def through_a_broker(setup: Setup) -> list[Figure]:
    """Only SIGKILL. After SIGTERM the old leader may still acknowledge the write itself, and after
    SIGSTOP the broker sits out its own request timeout, whatever the controllers do."""
    figure = Figure("Failover after SIGKILL, seen through a Kafka broker", "ms")
    for system in setup.systems:
        with setup.cluster(system, 3) as cluster:
            via = [cluster.add_broker()]
            figure.add(system, *time_failovers(cluster, signal.SIGKILL, setup.broker_rounds, via))
    return [figure]
