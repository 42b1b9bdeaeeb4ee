"""Controllers with nothing in them and nothing to do."""

import time

from bench.client import time_start
from bench.figure import Figure
from bench.rounds import steady_leader
from bench.setup import Setup
from bench.usage import cpu_seconds, resident_mib

SETTLING_SECONDS = 5
IDLE_SECONDS = 10


def measure(setup: Setup) -> list[Figure]:
    start = Figure("Start to first write, one controller", "ms", times=60)
    memory = Figure("Resident memory, idle", "MiB", times=10)
    cpu = Figure("CPU of an idle quorum of three", "% of a core", at_most=3)
    for system in setup.systems:
        with setup.cluster(system, 1) as cluster:
            [node] = cluster.controllers
            for _ in range(setup.rounds[system]):
                node.kill()
                start.add(system, time_start(node))
            time.sleep(SETTLING_SECONDS)
            memory.add(system, resident_mib(node))
        with setup.cluster(system, 3) as cluster:
            cluster.start()
            steady_leader(cluster)
            # A JVM goes on compiling for a while.
            time.sleep(max(SETTLING_SECONDS, setup.warm_up_seconds[system] / 2))
            before = sum(map(cpu_seconds, cluster.controllers))
            time.sleep(IDLE_SECONDS)
            used = sum(map(cpu_seconds, cluster.controllers)) - before
            cpu.add(system, 100 * used / IDLE_SECONDS)
    return [start, memory, cpu]
