"""Loopback ports that stay free while their owner restarts."""

import random
import socket
from pathlib import Path

# Below the ephemeral range, from which an outgoing connection could take a stopped node's port.
_END = int(Path("/proc/sys/net/ipv4/ip_local_port_range").read_text().split()[0])
_START = random.randrange(_END // 3, _END * 9 // 10)
_unused = iter(range(_START, _END))


def is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


def free_ports(count: int) -> range:
    """Consecutive ports that no earlier call has returned."""
    while True:
        ports = [next(_unused) for _ in range(count)]
        if all(map(is_free, ports)):
            return range(ports[0], ports[0] + count)
