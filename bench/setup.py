"""What every measurement is given."""

import signal
from dataclasses import dataclass
from pathlib import Path

from tests.cluster.harness.agent import Agent
from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.node import Kind
from tests.cluster.harness.programs import STOCK_JVM


@dataclass(frozen=True)
class Setup:
    folder: Path
    agent: Agent
    systems: list[Kind]
    signals: list[signal.Signals]
    rounds: dict[Kind, int]
    broker_rounds: int

    def three_controllers(self, measurement: str, system: Kind) -> Cluster:
        """With default settings, and for Kafka the JVM flags of its own start script."""
        folder = self.folder / f"{measurement}-{system}"
        return Cluster(folder, self.agent, [system] * 3, jvm=STOCK_JVM)
