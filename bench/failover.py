"""From a signal to the leader until a surviving controller acknowledges a new write."""

import signal

from bench.report import WAIT_COLUMNS, Waits, ratio, table, wait_cells
from bench.rounds import time_failovers
from bench.setup import Setup
from tests.cluster.harness.node import Kind

# How many times shorter than Kafka's our median must be.
TARGETS = {signal.SIGKILL: 100, signal.SIGTERM: 50, signal.SIGSTOP: 7}


def verdict(waits: Waits, target: int) -> str:
    times = ratio(waits)
    return f"{target}" if times is None else f"{target}, {'met' if times >= target else 'MISSED'}"


def measure(setup: Setup) -> str:
    waits: dict[signal.Signals, dict[Kind, list[float]]] = {how: {} for how in setup.signals}
    for system in setup.systems:
        with setup.three_controllers("failover", system) as cluster:
            for how in setup.signals:
                rounds = setup.rounds[system]
                waits[how][system] = time_failovers(cluster, how, rounds, cluster.controllers)
    return table(
        "From the signal until a surviving controller acknowledges a new write",
        ["Leader gets", *WAIT_COLUMNS, "Target"],
        [[how.name, *wait_cells(waits[how]), verdict(waits[how], TARGETS[how])] for how in waits],
    )
