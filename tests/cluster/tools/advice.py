"""Reading what `keelson status` says, and doing as it says."""

import json
import re

from tests.cluster.harness.cluster import addresses
from tests.cluster.harness.programs import keelson
from tests.cluster.harness.waiting import wait_for


def status(cluster, *flags):
    return keelson("status", "--bootstrap-controller", addresses(cluster.controllers), *flags)


def remedies(report):
    """By the kind of problem, in the order in which they are printed."""
    return {problem["kind"]: problem["remedy"] for problem in report["problems"]}


def wait_for_status(cluster, exit_status, *kinds):
    """Flapping is left out, since how many elections a start takes is not fixed."""

    def reached():
        report = json.loads((output := status(cluster, "--json")).stdout)
        found = remedies(report).keys() - ({"flapping"} - set(kinds))
        return (output.status, found) == (exit_status, set(kinds)) and report

    return wait_for(f"{kinds}, with the exit status {exit_status}", reached)


def commands_in(advice, cluster, **blanks):
    """The words of each `keelson` command that it quotes, with the blanks filled in."""
    blanks["HOST:PORT"] = addresses(cluster.live_controllers())
    quoted = re.findall(r"`keelson ([^`]*)`", advice)
    return [[blanks.get(word, word) for word in command.split()] for command in quoted]
