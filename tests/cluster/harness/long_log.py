"""Moving the metadata log on, until a stopped node can catch up only by a snapshot."""

from collections.abc import Sequence

from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.node import Node
from tests.cluster.harness.state import offset_of
from tests.cluster.harness.waiting import wait_for

RETENTION = 100_000
SMALL_LOG = {
    "internal.metadata.log.segment.bytes": 10_000,
    "metadata.log.max.record.bytes.between.snapshots": 20_000,
    "metadata.max.retention.bytes": RETENTION,
}
# Long names, so that few writes make a long log, and a snapshot has some twenty pieces.
CLIENTS = {f"{number}-{'x' * 1000}" for number in range(20)}


def write_log(cluster: Cluster, size: int) -> None:
    """Appends about that many bytes, which leave the state no larger."""
    for _ in range(size // sum(map(len, CLIENTS)) + 1):
        for client in CLIENTS:
            cluster.write(client)


def log_start(node: Node) -> int:
    return min(map(offset_of, node.segments()), default=0)


def move_log_on(cluster: Cluster, nodes: Sequence[Node]) -> int:
    """Returns an offset that no stopped node has reached, and that these no longer have."""
    missed: int = cluster.quorum()["high_watermark"] + len(CLIENTS)
    write_log(cluster, 2 * RETENTION)
    wait_for("the log to move on", lambda: min(map(log_start, nodes)) > missed)
    return missed
