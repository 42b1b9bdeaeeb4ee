"""Runs the Java client in bench/java, in one JVM, so that it stays warm."""

import subprocess
from pathlib import Path
from typing import Self

from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.process import DIE_WITH_PARENT
from tests.cluster.harness.programs import java_command

SOURCE = Path(__file__).with_name("java") / "Messages.java"
MESSAGES_PER_MIB = 1024
# The collector that takes least from the cores, which the client shares with the brokers.
JVM = ("-Xms1G", "-Xmx1G", "-XX:+UseParallelGC", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn")


class Messages:
    def __init__(self, folder: Path) -> None:
        self._log_file = folder / "messages.log"
        command = [*DIE_WITH_PARENT, *java_command(str(SOURCE), JVM)]
        with self._log_file.open("ab") as log:
            self._child = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._child.kill()
        self._child.communicate()

    def time(self, operation: str, cluster: Cluster, topic: str, *numbers: int) -> float:
        """In seconds."""
        assert self._child.stdin and self._child.stdout
        print(operation, cluster.bootstrap, topic, *numbers, file=self._child.stdin, flush=True)
        if not (line := self._child.stdout.readline()):
            raise RuntimeError(f"the client failed to {operation}; see {self._log_file}")
        return float(line)
