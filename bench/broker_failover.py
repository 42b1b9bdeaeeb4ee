"""The same wait as in failover.py, for a write that a stock Kafka broker forwards.

Only SIGKILL is measured. After SIGTERM the old leader may still acknowledge the write itself, and
after SIGSTOP the broker sits out its own request timeout, whatever the controllers do.
"""

import signal

from bench.report import WAIT_COLUMNS, table, wait_cells
from bench.rounds import time_failovers
from bench.setup import Setup


def measure(setup: Setup) -> str:
    waits = {}
    for system in setup.systems:
        with setup.three_controllers("broker-failover", system) as cluster:
            broker = cluster.add_broker()
            waits[system] = time_failovers(cluster, signal.SIGKILL, setup.broker_rounds, [broker])
    return table(
        "From the signal until a write sent through a Kafka broker is acknowledged",
        ["Leader gets", *WAIT_COLUMNS],
        [["SIGKILL", *wait_cells(waits)]],
    )
