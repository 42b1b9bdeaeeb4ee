"""A node's HTTP listener."""

import http.client
from dataclasses import dataclass

from tests.cluster.harness.node import Node
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.waiting import DEADLINE


@dataclass(frozen=True)
class Site:
    port: int

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self.port}"

    def get(self, path: str, method: str = "GET") -> tuple[int, str]:
        """The status is 0 if nothing listens."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=DEADLINE)
        try:
            connection.request(method, path)
            response = connection.getresponse()
            return response.status, response.read().decode()
        except ConnectionRefusedError:
            return 0, ""
        finally:
            connection.close()

    def metrics(self) -> dict[str, float]:
        """By name, with any labels."""
        lines = [line for line in self.get("/metrics")[1].splitlines() if not line.startswith("#")]
        return {name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines)}


def serve_http(node: Node) -> Site:
    """From its next start."""
    site = Site(free_ports(1)[0])
    node.configure({"keelson.http.listener": site.address})
    return site
