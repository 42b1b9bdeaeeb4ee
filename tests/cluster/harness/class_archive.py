"""Kafka's classes, parsed once and then mapped by every JVM, which halves the cost of a start."""

import sys
import tempfile
from pathlib import Path

from tests.cluster.harness.agent import Agent
from tests.cluster.harness.cluster import SMALL_BROKER, Cluster
from tests.cluster.harness.node import Kind
from tests.cluster.harness.programs import class_archive, quick_jvm


def prepare(agent: Agent, release: str) -> None:
    """Unless an earlier run has, records what a node that is both broker and controller loads."""
    archive = class_archive(release)
    if archive.exists():
        return
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=archive.parent) as name:
        folder = Path(name)
        jvm = (*quick_jvm(release), f"-XX:ArchiveClassesAtExit={folder / archive.name}")
        with Cluster(
            folder,
            agent,
            [Kind.KAFKA],
            settings=SMALL_BROKER,
            jvm=jvm,
            release=release,
            combined=True,
        ) as cluster:
            cluster.start()
            cluster.admin("create_topic", topic="any")
            cluster.nodes[0].stop()
        (folder / archive.name).rename(archive)


def main(releases: list[str]) -> None:
    """A JVM that records starts slowly, so `make test` does it before tests compete for cores."""
    missing = [release for release in releases if not class_archive(release).exists()]
    if not missing:
        return
    with tempfile.TemporaryDirectory() as folder, Agent(Path(folder)) as agent:
        for release in missing:
            prepare(agent, release)


if __name__ == "__main__":
    main(sys.argv[1:])
