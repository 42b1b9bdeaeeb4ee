"""Concurrent writers, and the check of what they were told against the logs that remain."""

import functools
import itertools
import re
import time
from dataclasses import dataclass

from tests.cluster.harness.background import Background
from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.endpoint import Endpoint
from tests.cluster.harness.waiting import wait_for

MARKER = re.compile(rb"<write \d+\.\d+>")
LAST_MARKER = "<the end>"


@dataclass(frozen=True)
class Write:
    marker: bytes
    sent: float
    acknowledged: float


class History(Background):
    """Writes to the controllers for the length of a `with` block. No write is sent twice."""

    def __init__(self, cluster: Cluster, writers: int = 4) -> None:
        super().__init__(*(functools.partial(self._write, n) for n in range(writers)))
        self._cluster = cluster
        self.acknowledged: list[Write] = []

    def wait_for_flow(self) -> None:
        now = time.monotonic()
        wait_for("writes to flow", lambda: any(w.sent > now for w in self.acknowledged[-10:]))

    def check(self) -> None:
        """Every controller must be running, and must still have its log from the start."""
        self._cluster.write(LAST_MARKER)
        self._cluster.wait_until_caught_up()
        logs = set()
        for node in self._cluster.controllers:
            log = b"".join(segment.read_bytes() for segment in node.segments())
            logs.add(log[: log.index(LAST_MARKER.encode())])
        assert len(logs) == 1, "the logs differ"

        markers = MARKER.findall(logs.pop())
        places = {marker: place for place, marker in enumerate(markers)}
        assert len(places) == len(markers), "a write is in the log twice"
        lost = [write.marker for write in self.acknowledged if write.marker not in places]
        assert not lost, f"acknowledged writes are lost: {lost}"

        latest_sent = 0.0
        for write in sorted(self.acknowledged, key=lambda write: places[write.marker]):
            assert latest_sent < write.acknowledged, (
                f"{write} follows one that began after it ended"
            )
            latest_sent = max(latest_sent, write.sent)

    def _write(self, writer: int) -> None:
        # Plain endpoints, because only the test's thread may look at the processes.
        targets = itertools.cycle(Endpoint(node.port) for node in self._cluster.controllers)
        target = next(targets)
        for number in itertools.count():
            marker, sent = f"<write {writer}.{number}>", time.monotonic()
            if target.commits(marker, timeout=1):
                self.acknowledged.append(Write(marker.encode(), sent, time.monotonic()))
            else:
                target = next(targets)
            if self._done.wait(0.01):
                return
