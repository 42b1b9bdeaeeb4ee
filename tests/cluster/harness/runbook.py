"""Follows the steps of docs/migration.md, as an operator would."""

import re
import shlex
from pathlib import Path
from string import Template

from tests.cluster.harness.cluster import Cluster, addresses
from tests.cluster.harness.node import Kind, Node
from tests.cluster.harness.programs import ROOT, keelson, run

PAGE = ROOT / "docs" / "migration.md"


def commands(heading: str, page: Path = PAGE) -> list[str]:
    """The lines of the `sh` blocks in one section of the page."""
    section = page.read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    blocks = re.findall(r"```sh\n(.*?)\n *```", section, re.DOTALL)
    assert blocks, f"{page} has no commands under {heading}"
    return [line.strip() for block in blocks for line in block.splitlines()]


def follow(heading: str, cluster: Cluster, node: Node) -> None:
    """Runs the section's commands for one controller. Each must succeed."""
    brokers = shlex.join([addresses(cluster.brokers), *cluster.client_flags()])
    variables = {"CONFIG": node.config, "PID": node.pid, "BROKER": brokers}

    def start(kind: Kind, arguments: list[str]) -> None:
        node.become(kind, arguments)
        cluster.start([node])

    for command in commands(heading):
        match shlex.split(Template(command).substitute(variables)):
            case ["keelson", "start", *arguments]:
                start(Kind.KEELSON, arguments)
            case ["kafka-server-start.sh", *arguments]:
                start(Kind.KAFKA, arguments)
            case ["keelson", *arguments]:
                keelson(*arguments, **node.environment).checked()
            case ["kill", *_]:
                run("sh", "-c", Template(command).substitute(variables)).checked()
                node.wait()
            case [script, *arguments]:
                tool = script.removeprefix("kafka-").removesuffix(".sh")
                cluster.agent.tool(tool, *arguments).checked()
