"""Kafka's own clients and tools, in one JVM that many tests share."""

import json
import re
import select
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from tests.cluster.harness.process import DIE_WITH_PARENT
from tests.cluster.harness.programs import (
    KAFKA_JARS,
    KAFKA_VERSION,
    Output,
    java_command,
    kafka_jars,
    run,
)
from tests.cluster.harness.waiting import DEADLINE

TOOLS = {
    "acls": "org.apache.kafka.tools.AclCommand",
    "cluster": "org.apache.kafka.tools.ClusterTool",
    "configs": "org.apache.kafka.tools.ConfigCommand",
    "console-consumer": "org.apache.kafka.tools.consumer.ConsoleConsumer",
    "console-producer": "org.apache.kafka.tools.ConsoleProducer",
    "console-share-consumer": "org.apache.kafka.tools.consumer.ConsoleShareConsumer",
    "consumer-groups": "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand",
    "delete-records": "org.apache.kafka.tools.DeleteRecordsCommand",
    "dump-log": "org.apache.kafka.tools.DumpLogSegments",
    "features": "org.apache.kafka.tools.FeatureCommand",
    "get-offsets": "org.apache.kafka.tools.GetOffsetShell",
    "jmx": "org.apache.kafka.tools.JmxTool",
    "leader-election": "org.apache.kafka.tools.LeaderElectionCommand",
    "log-dirs": "org.apache.kafka.tools.LogDirsCommand",
    "metadata-quorum": "org.apache.kafka.tools.MetadataQuorumCommand",
    "metadata-shell": "Shell",
    "producer-perf-test": "org.apache.kafka.tools.ProducerPerformance",
    "reassign-partitions": "org.apache.kafka.tools.reassign.ReassignPartitionsCommand",
    "storage": "kafka.tools.StorageTool",
    "topics": "org.apache.kafka.tools.TopicCommand",
}
# Kafka 4.4's tool expects every segment to start at offset 0, whatever its name says.
FALSE_GAP = re.compile(r"Non-consecutive offsets in .*/0*(\d+)\.log\n  -1 is followed by \1\n")


class KafkaError(Exception):
    """What a Kafka client threw. The text starts with the name of the Java exception."""


class Agent:
    """The operations and their arguments are in java/Agent.java."""

    def __init__(self, folder: Path) -> None:
        sources = Path(__file__).with_name("java").glob("*.java")
        self.classes = folder / "classes"
        run("javac", "-proc:none", "-cp", f"{KAFKA_JARS}/*", "-d", self.classes, *sources).checked()
        self.log_file = folder / "agent.log"
        java = java_command("Agent", classes=self.classes)
        command = [*DIE_WITH_PARENT, *java, str(self.log_file)]
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._child.kill()
        self._child.communicate()

    def call(self, operation: str, **arguments: object) -> Any:
        requests, replies = self._child.stdin, self._child.stdout
        assert requests and replies
        requests.write(json.dumps({"operation": operation, **arguments}).encode() + b"\n")
        requests.flush()
        if not select.select([replies], [], [], 2 * DEADLINE)[0]:
            self._child.kill()  # Its late reply would pass for that of the next call.
        if not (line := replies.readline()):
            raise RuntimeError(f"the agent hung or died in {operation}; see {self.log_file}")
        reply = json.loads(line)
        if "error" in reply:
            raise KafkaError(reply["error"])
        return reply["value"]

    def tool(
        self, command: str, *arguments: object, release: str = KAFKA_VERSION, stdin: str = ""
    ) -> Output:
        """Runs what `kafka-COMMAND.sh` does."""
        jars = None if release == KAFKA_VERSION else str(kafka_jars(release))
        words = list(map(str, arguments))
        return Output(
            **self.call("tool", jars=jars, main=TOOLS[command], arguments=words, stdin=stdin)
        )

    def dump(self, files: Iterable[Path]) -> str:
        """The metadata log as Kafka decodes it. Raises if Kafka finds anything wrong."""
        names = ",".join(map(str, files))
        output = self.tool("dump-log", "--cluster-metadata-decoder", "--files", names)
        complaints = ("Error at", "isvalid: false", "invalid bytes", "Non-consecutive")
        if FALSE_GAP.sub("", output.stderr) or any(
            complaint in output.stdout for complaint in complaints
        ):
            raise RuntimeError(f"Kafka cannot read {names}:\n{output.stderr}{output.stdout}")
        return output.checked()
