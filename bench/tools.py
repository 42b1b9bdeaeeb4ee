"""Commands that print something small, each as a new process, as a script runs them."""

import shutil
import time
from collections.abc import Sequence

from bench.figure import Figure
from bench.setup import Setup
from tests.cluster.harness import topics
from tests.cluster.harness.agent import TOOLS
from tests.cluster.harness.node import Kind
from tests.cluster.harness.programs import KEELSON, java_command, run
from tests.cluster.harness.security import OPEN_AUTHORIZER

ROUNDS = 3
# What Kafka's scripts choose for a tool.
JVM = ("-Xmx256M", "-server", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20")


def time_command(command: Sequence[object]) -> float:
    started = time.perf_counter()
    run(*command).checked()
    return 1000 * (time.perf_counter() - started)


def measure(setup: Setup) -> list[Figure]:
    # Our own node, which takes next to nothing of the cores from either tool.
    with setup.cluster(Kind.KEELSON, 1, OPEN_AUTHORIZER, combined=True) as cluster:
        cluster.start()
        topics.create(cluster, "orders")
        [node] = cluster.nodes
        server = f"--bootstrap-server {cluster.bootstrap}"
        (cluster.folder / "copy").mkdir()
        snapshot = shutil.copy(node.snapshots()[0], cluster.folder / "copy")
        commands = {
            "storage": f"info --config {node.config}",
            "metadata-quorum": f"{server} describe --status",
            "features": f"{server} describe",
            "cluster": f"cluster-id {server}",
            "topics": f"{server} --describe",
            "configs": f"{server} --describe --topic orders",
            "acls": f"{server} --list",
            "reassign-partitions": f"{server} --list",
            "leader-election": f"{server} --election-type preferred --topic orders --partition 0",
            "dump-log": f"--cluster-metadata-decoder --files {snapshot}",
            "metadata-shell": f"--snapshot {snapshot} ls /image",
        }
        figures = []
        for name, flags in commands.items():
            figures.append(figure := Figure(f"Command: {name}", "ms", times=30))
            programs = {
                Kind.KEELSON: [str(KEELSON), name],
                Kind.KAFKA: java_command(TOOLS[name], JVM, setup.agent.classes),
            }
            for system in setup.systems:
                figure.add(
                    system,
                    *(time_command([*programs[system], *flags.split()]) for _ in range(ROUNDS)),
                )
    return figures
