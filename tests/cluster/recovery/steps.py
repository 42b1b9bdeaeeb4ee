"""Follows the steps of docs/recovery.md, as an operator would."""

import shlex
import shutil
from string import Template

from tests.cluster.harness.cluster import only_bootstrap_servers
from tests.cluster.harness.programs import ROOT, keelson
from tests.cluster.harness.runbook import commands
from tests.cluster.harness.waiting import wait_for

PAGE = ROOT / "docs" / "recovery.md"


def follow(heading, node=None, **variables):
    """Returns what the section's commands print. `keelson start` runs the node's own kind."""
    printed = ""
    for command in commands(heading, PAGE):
        words = shlex.split(Template(command).substitute(variables, CONFIG=node and node.config))
        if words[1] == "start":
            node.start()
            wait_for(f"{node.name} to listen", node.answers)
        else:
            printed += keelson(*words[1:]).checked()
    return printed


def destroy(*nodes):
    """All at once: between two kills, there is time for the rest to elect a leader."""
    for node in nodes:
        if node.started and not node.paused:
            node.pause()
    for node in nodes:
        node.kill()
        shutil.rmtree(node.data)


def rebuild(node, *sources, flags=""):
    """Steps 2 and 3."""
    printed = follow("2. Find the best source", SOURCES=shlex.join(map(str, sources)))
    named = shlex.join(word for source in sources for word in ("--from", str(source)))
    printed += follow("3. Rebuild", node, FROM=f"{named} {flags}")
    wait_for("the rebuilt controller", node.has_metadata)
    return printed


def add_others(cluster, rebuilt):
    for node in cluster.controllers:
        node.configure(only_bootstrap_servers(cluster.controllers))
        if node is not rebuilt:
            follow(
                "4. Add the other controllers",
                node,
                CLUSTER_ID=cluster.id,
                CONTROLLER=rebuilt.address,
            )


def back_up(cluster):
    file = cluster.folder / "metadata.backup"
    follow("Backups", CONTROLLER=cluster.leader().address, BACKUP=file)
    return file
