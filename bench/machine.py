"""The hardware, without which a figure means little."""

import os
import platform
import re
import statistics
import tempfile
import time
from pathlib import Path

from tests.cluster.harness.programs import KAFKA_VERSION, run


def sync_times_ms(folder: Path) -> list[float]:
    """For a small append, as a controller makes."""
    times = []
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        for _ in range(200):
            started = time.perf_counter()
            file.write(bytes(128))
            os.fdatasync(file)
            times.append(1000 * (time.perf_counter() - started))
    return times


def describe(folder: Path) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    syncs = sync_times_ms(folder)
    return (
        f"Machine: {cores} cores of {model[1] if model else platform.machine()}, "
        f"{memory:.0f} GiB, Linux {platform.release()}\n"
        f"Disk:    append and sync in {statistics.median(syncs):.2f} ms (median), "
        f"{max(syncs):.2f} ms (worst)\n"
        f"Kafka:   {KAFKA_VERSION} on {run('java', '--version').checked().splitlines()[0]}"
    )
