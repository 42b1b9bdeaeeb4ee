"""Loopback ports that stay free while their owner restarts."""

import os
import random
import socket
from pathlib import Path

# Below the ephemeral range, from which an outgoing connection could take a stopped node's port.
_END = int(Path("/proc/sys/net/ipv4/ip_local_port_range").read_text().split()[0])
# Tests that run at the same time each have a share of their own.
_SHARES = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
_SHARE = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_SIZE = (_END - _END // 3) // _SHARES
_FIRST = _END // 3 + _SHARE * _SIZE
_unused = iter(range(_FIRST + random.randrange(_SIZE // 2), _FIRST + _SIZE))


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


def has_ipv6_loopback() -> bool:
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True
