"""Kafka's command-line tools manage a cluster through stock brokers."""

import re

import pytest

from tests.cluster.harness.cluster import addresses
from tests.cluster.harness.reassignments import moving_topics, reassign, wait_for_replicas
from tests.cluster.harness.topics import create, in_sync, partitions_when
from tests.cluster.harness.waiting import wait_for


class Shell:
    """Takes command lines without the script's `kafka-` and `.sh`, or the bootstrap option."""

    def __init__(self, cluster):
        self._cluster = cluster

    def run(self, line):
        return self._cluster.tool(*line.split()).checked()

    def refuses(self, line, reason):
        output = self._cluster.tool(*line.split())
        assert output.status == 1
        assert reason in output.stdout + output.stderr

    def wait_for(self, line, pattern, present=True):
        """A broker learns of a change a moment after the controller has acknowledged it."""

        def shown():
            output = self._cluster.tool(*line.split())
            return output.status == 0 and bool(re.search(pattern, output.stdout)) == present

        wait_for(f"`{line}` to show {pattern}: {present}", shown)


@pytest.fixture
def shell(cluster):
    return Shell(cluster)


def test_topics(shell):
    name = "made-by-the-tool"
    creation = f"topics --create --topic {name} --replica-assignment 101:102,103:101"
    shell.run(f"{creation} --config retention.ms=60000")
    shell.refuses(creation, "already exists")
    describe = f"topics --describe --topic {name}"
    shell.wait_for(
        describe, r"(?s)retention.ms=60000.*Partition: 1\s+Leader: 103\s+Replicas: 103,101"
    )
    shell.run(f"topics --alter --topic {name} --partitions 3")
    shell.wait_for(describe, "PartitionCount: 3")
    shell.run(f"topics --delete --topic {name}")
    shell.wait_for("topics --list", name, present=False)


@pytest.mark.parametrize(
    ("entity", "key", "value"),
    [
        ("--topic configured", "cleanup.policy", "compact"),
        ("--broker 101", "log.cleaner.backoff.ms", "20000"),
        ("--broker-defaults", "log.cleaner.backoff.ms", "30000"),
        ("--group readers", "consumer.session.timeout.ms", "50000"),
        ("--client-metrics everything", "interval.ms", "60000"),
        ("--user carol --client reports", "request_percentage", "50"),
        ("--ip 192.0.2.1", "connection_creation_rate", "10"),
    ],
)
def test_configs(cluster, shell, entity, key, value):
    if entity.startswith("--topic"):
        create(cluster, entity.split()[1])
    shell.run(f"configs --alter {entity} --add-config {key}={value}")
    shell.wait_for(f"configs --describe {entity}", f"{key}={value}")
    shell.run(f"configs --alter {entity} --delete-config {key}")
    shell.wait_for(f"configs --describe {entity}", f"{key}={value}", present=False)


def test_configs_of_a_scram_user(shell):
    shell.run("configs --alter --user dave --add-config SCRAM-SHA-512=[iterations=5000,password=p]")
    shell.wait_for(
        "configs --describe --entity-type users", "'dave'.*SCRAM-SHA-512=iterations=5000"
    )
    shell.run("configs --alter --user dave --delete-config SCRAM-SHA-512")
    shell.wait_for("configs --describe --entity-type users", "dave", present=False)


def test_reassignment_and_preferred_election(cluster, shell):
    topic = "reassigned"
    [partition] = create(cluster, topic, replicas=2)
    first, second = partition["replicas"]
    [third] = {node.id for node in cluster.brokers} - {first, second}
    plan = {topic: [third, first]}
    reassign(cluster, plan, "--execute")
    wait_for_replicas(cluster, topic, plan[topic])
    wait_for("--verify to agree", lambda: "is completed" in reassign(cluster, plan, "--verify"))
    assert in_sync(cluster, topic)[0]["leader"] == first

    election = f"leader-election --election-type preferred --topic {topic} --partition 0"
    assert "Successfully completed" in shell.run(election)
    partitions_when(cluster, topic, f"led by {third}", lambda p: p["leader"] == third)
    assert "Valid replica already elected" in shell.run(election)


def test_tools_for_the_loss_of_a_broker(cluster, shell):
    """One story, because each restart of a broker takes seconds."""
    lost, other = cluster.brokers[-1], cluster.brokers[0]
    shell.run(f"topics --create --topic stranded --replica-assignment {lost.id}")
    shell.run(f"topics --create --topic cancelled --replica-assignment {other.id}")
    in_sync(cluster, "stranded")
    lost.stop()

    election = "leader-election --election-type unclean --topic stranded --partition 0"
    shell.refuses(election, "EligibleLeadersNotAvailable")

    # A move that cannot end. The tool itself starts none to a broker that is down.
    move = {"name": "cancelled", "partitions": [{"partition_index": 0, "replicas": [lost.id]}]}
    cluster.leader().ask("AlterPartitionReassignments", {"topics": [move], "timeout_ms": 30_000})
    assert moving_topics(cluster) == {"cancelled"}
    reassign(cluster, {"cancelled": [lost.id]}, "--cancel", "--preserve-throttles")
    assert moving_topics(cluster) == set()
    wait_for_replicas(cluster, "cancelled", [other.id])

    def cluster_tool(command, *arguments):
        bootstrap = ["--bootstrap-server", other.address]
        return cluster.agent.tool("cluster", command, *bootstrap, *arguments).checked()

    def listed():
        return lost.address.split(":")[1] in cluster_tool(
            "list-endpoints", "--include-fenced-brokers"
        )

    assert listed()
    assert "no longer registered" in cluster_tool("unregister", "--id", lost.id)
    wait_for("the registration to go", lambda: not listed())
    cluster.start()
    assert listed()
    wait_for_replicas(cluster, "stranded", [lost.id])


def test_features(shell):
    def wait_for_level(level):
        shell.wait_for("features describe", rf"streams\.version.*FinalizedVersionLevel: {level}")

    shell.run("features disable --feature streams.version")
    wait_for_level(0)
    shell.run("features upgrade --feature streams.version=1")
    wait_for_level(1)
    shell.refuses("features upgrade --feature streams.version=99", "Could not upgrade")
    shell.refuses("features downgrade --feature metadata.version=7", "Could not downgrade")


def test_cluster_and_features_through_the_controllers(cluster):
    bootstrap = ["--bootstrap-controller", addresses(cluster.controllers)]
    assert cluster.id in cluster.agent.tool("cluster", "cluster-id", *bootstrap).checked()
    endpoints = cluster.agent.tool("cluster", "list-endpoints", *bootstrap).checked()
    assert all(str(node.port) in endpoints for node in cluster.controllers)
    features = cluster.agent.tool("features", *bootstrap, "describe").checked()
    assert re.search(r"metadata\.version.*FinalizedVersionLevel: 4\.4-IV2", features)
