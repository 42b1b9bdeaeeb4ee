"""What every measurement is given."""

import signal
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.cluster.harness.agent import Agent
from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.node import Kind, Settings
from tests.cluster.harness.programs import STOCK_JVM
from tests.cluster.harness.security import PLAINTEXT, Security

# Kafka would otherwise spend much of its time on a line for each partition.
QUIET = "-Dorg.slf4j.simpleLogger.log.org.apache.kafka.controller.ReplicationControlManager=warn"


@dataclass(frozen=True)
class Setup:
    folder: Path
    agent: Agent
    systems: list[Kind]
    signals: list[signal.Signals]
    rounds: dict[Kind, int]
    broker_rounds: int
    warm_up_seconds: dict[Kind, int]

    def cluster(
        self,
        system: Kind,
        size: int,
        settings: Settings | None = None,
        heap: str = "1G",
        security: Security = PLAINTEXT,
        combined: bool = False,
    ) -> Cluster:
        """Kafka has the JVM flags of its own start script."""
        folder = Path(tempfile.mkdtemp(prefix=f"{system}-", dir=self.folder))
        jvm = (*STOCK_JVM, f"-Xms{heap}", f"-Xmx{heap}", QUIET)
        return Cluster(
            folder,
            self.agent,
            [system] * size,
            settings=settings,
            jvm=jvm,
            security=security,
            combined=combined,
        )
