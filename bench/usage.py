"""What a running node takes from the machine."""

import re
from pathlib import Path

from tests.cluster.harness.node import Node
from tests.cluster.harness.programs import run


def status_mib(node: Node, key: str) -> float:
    status = Path(f"/proc/{node.pid}/status").read_text()
    return int(re.findall(rf"{key}:\s*(\d+)", status)[0]) / 1024


def resident_mib(node: Node) -> float:
    return status_mib(node, "VmRSS")


def peak_resident_mib(node: Node) -> float:
    return status_mib(node, "VmHWM")


def live_heap_mib(node: Node) -> float:
    """Of a JVM, which first makes a full collection."""
    total = run("jcmd", node.pid, "GC.class_histogram").checked().split()[-1]
    return int(total) / 2**20


def cpu_seconds(node: Node) -> float:
    threads = Path(f"/proc/{node.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9
