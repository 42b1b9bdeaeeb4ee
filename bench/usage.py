"""What a running node takes from the machine."""

import re
from pathlib import Path

from tests.cluster.harness.node import Node
from tests.cluster.harness.programs import run


def resident_mib(node: Node) -> float:
    return (
        int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{node.pid}/status").read_text())[0]) / 1024
    )


def live_heap_mib(node: Node) -> float:
    """Of a JVM, which first makes a full collection."""
    total = run("jcmd", node.pid, "GC.class_histogram").checked().split()[-1]
    return int(total) / 2**20


def cpu_seconds(node: Node) -> float:
    threads = Path(f"/proc/{node.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9
