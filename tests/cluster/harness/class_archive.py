"""Kafka's classes, parsed once and then mapped by every JVM, which halves the cost of a start."""

import tempfile
from pathlib import Path

from tests.cluster.harness.agent import Agent
from tests.cluster.harness.cluster import SMALL_BROKER, Cluster
from tests.cluster.harness.endpoint import BROKERS, Endpoint
from tests.cluster.harness.node import Kind
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.programs import class_archive, quick_jvm
from tests.cluster.harness.waiting import wait_for


def prepare(agent: Agent, release: str) -> None:
    """Unless an earlier run has, records what a node that is both broker and controller loads."""
    archive = class_archive(release)
    if archive.exists():
        return
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=archive.parent) as name:
        folder = Path(name)
        jvm = (*quick_jvm(release), f"-XX:ArchiveClassesAtExit={folder / archive.name}")
        with Cluster(folder, agent, [Kind.KAFKA], jvm=jvm, release=release) as cluster:
            [node] = cluster.controllers
            broker = Endpoint(free_ports(1)[0])
            listeners = f"PLAINTEXT://{broker.address},CONTROLLER://{node.address}"
            node.configure(SMALL_BROKER)
            node.configure({"process.roles": "broker,controller", "listeners": listeners})
            cluster.start()
            wait_for("the broker", lambda: broker.members(BROKERS))
            agent.call("create_topic", brokers=broker.address, topic="any")
            agent.call("close_admin", brokers=broker.address)
            node.stop()
        (folder / archive.name).rename(archive)
