"""A stream of admin writes that goes on while a test changes the quorum."""

import itertools

from tests.cluster.harness.background import Background
from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.endpoint import Endpoint
from tests.cluster.harness.state import states
from tests.cluster.harness.waiting import wait_for


class Writes(Background):
    """Gives a quota to one new client after another, for the length of a `with` block.

    The requests go through the brokers or, if there are none, to the controllers.
    """

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(self._write)
        self._cluster = cluster
        self._acknowledged: list[str] = []

    def wait_for_flow(self) -> None:
        """Until writes that start from now on have been acknowledged."""
        goal = len(self._acknowledged) + 5

        def flowed() -> bool:
            for node in self._cluster.nodes:
                node.check_alive()
            return len(self._acknowledged) >= goal

        wait_for("writes to flow", flowed)

    def check_nothing_lost(self) -> None:
        """Each running controller must have every write that has been acknowledged so far."""
        self.wait_for_flow()
        acknowledged = set(self._acknowledged)
        nodes = self._cluster.live_controllers()
        for node, state in zip(nodes, states(self._cluster, nodes), strict=True):
            lost = acknowledged - state.clients_with_quotas()
            assert not lost, f"{node.name} lacks {sorted(lost)}"

    def _write(self) -> None:
        # Plain endpoints, because only the test's thread may look at the processes.
        nodes = self._cluster.brokers or self._cluster.controllers
        targets = itertools.cycle(Endpoint(node.port, node.credentials) for node in nodes)
        target = next(targets)
        for number in itertools.count():
            if target.commits(client := f"writer-{number}", timeout=5):
                self._acknowledged.append(client)
            else:
                target = next(targets)
            if self._done.wait(0.04):
                return
