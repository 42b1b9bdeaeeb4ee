"""The shell, `history`, `status` and `dump-log`, on a cluster that is all Kafka."""

import json
import re
import shutil

import pytest

from tests.cluster.harness import topics
from tests.cluster.harness.programs import keelson
from tests.cluster.harness.state import offset_of
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only

# Kafka's provenance counts the records in the file, and its commit id is its own.
PARTS = "acls,clientQuotas,cluster,configs,delegationToken,features,producerIds,scram,topics"
SHELL_COMMANDS = [
    f"tree /image/{{{PARTS}}}",
    "find",
    "find /image/topics/byName/{a,B}* /image/cl*",
    "ls",
    "ls /image/topics/byName/?a /image/cluster /local/version nothing",
    "cat /local/version /image /image/topics/byName/orders/1? /nothing",
]


@pytest.fixture
def snapshot(kafka, tmp_path):
    """A copy, which retention cannot delete."""
    [controller] = kafka.controllers
    end = kafka.quorum()["high_watermark"]
    wait_for("a snapshot", lambda: offset_of(controller.snapshots()[-1]) >= end)
    (folder := tmp_path / "copy" / "log").mkdir(parents=True)
    return shutil.copy(controller.snapshots()[-1], folder)


@pytest.mark.parametrize("command", SHELL_COMMANDS)
def test_shell_prints_what_kafkas_does(agent, snapshot, command):
    words = ("metadata-shell", "--snapshot", snapshot, *command.split())
    ours = keelson(*words)
    assert ours.stdout == agent.tool(*words).checked()
    assert ours.status == (1 if "nothing" in command else 0)


def test_shell_reads_a_running_node_as_it_is_and_as_it_was(kafka):
    def names(node, *flags):
        return (
            keelson("metadata-shell", "-s", node.data, *flags, "ls", "/image/topics/byName")
            .checked()
            .split()
        )

    [controller] = kafka.controllers
    topics.create(kafka, "fleeting")
    kafka.admin("delete_topic", topic="fleeting")
    lines = keelson("history", "--dir", controller.data, "--topic", "fleeting", "--json").checked()
    created, _, deleted = map(json.loads, lines.splitlines())
    assert deleted["event"] == "topic fleeting was deleted"
    assert "orders" in names(kafka.brokers[0]) and "fleeting" not in names(controller)
    for moment, exists in {
        created["offset"] - 1: False,
        created["time"]: True,
        deleted["offset"] - 1: True,
        deleted["offset"]: False,
    }.items():
        assert ("fleeting" in names(controller, "--at", moment)) == exists, moment


def test_history_and_status_explain_a_brokers_stop(kafka):
    [controller], (_, leaving) = kafka.controllers, kafka.brokers

    def status():
        output = keelson("status", "--bootstrap-controller", controller.address, "--json")
        return output.status, {problem["kind"] for problem in json.loads(output.stdout)["problems"]}

    kafka.tool(
        "topics", "--create", "--topic", "story", "--replica-assignment", "102:101"
    ).checked()
    wait_for("health", lambda: status() == (0, set()))
    leaving.stop()
    exit_status, kinds = status()
    assert exit_status == 1 and kinds >= {"broker_down", "under_replicated"}
    kafka.start()
    wait_for("health", lambda: status() == (0, set()))
    kafka.tool(
        "leader-election", "--election-type", "preferred", "--topic", "story", "--partition", 0
    ).checked()

    told = keelson(
        "history", "--dir", controller.data, "--topic", "story", "--since", "10m"
    ).checked()
    assert re.findall(r"(?m)^\d\d:\d\d:\d\d\.\d{3} (.*)", told) == [
        "topic story was created",
        "story-0 was created on 102,101, with the leader 102",
        "story-0 leader 102 → 101: broker 102 began to shut down",
        "story-0 ISR 101 → 101,102: broker 102 caught up",
        "story-0 leader 101 → 102: the preferred leader was elected",
    ]
    # A broker's copy may begin with a snapshot, so only the controller's has the first election.
    assert "story was created" in keelson("history", "--dir", leaving.data).checked()
    everything = keelson("history", "--dir", controller.data).checked()
    assert "controller 1 in epoch 1: elected by 1" in everything
    assert "user alice has a new SCRAM-SHA-256 password" in everything


def test_dump_log_prints_a_topics_files_as_kafkas_does(kafka, agent):
    kafka.tool("topics", "--create", "--topic", "dumped", "--replica-assignment", 102).checked()
    flags = ["--topic", "dumped", "--compression-codec", "lz4", "--sync", "--timeout", 0]
    flags += ["--reader-property", "parse.key=true", "--reader-property", "parse.headers=true"]
    lines = "".join(f"h1:a,h2:b\tkey-{n}\t{n**900}\n" for n in range(20))
    kafka.tool("console-producer", *flags, stdin=lines).checked()
    [log] = (kafka.brokers[1].data / "dumped-0").glob("*.log")
    for file, *flags in [
        (log,),
        (log, "--print-data-log"),
        (log, "--print-data-log", "--skip-record-metadata"),
        (log, "--deep-iteration", "--max-bytes", 3000),
        (log.with_suffix(".index"),),
        (log.with_suffix(".index"), "--index-sanity-check"),
        (log.with_suffix(".timeindex"),),
    ]:
        words = ("dump-log", "--files", file, *flags)
        assert keelson(*words).checked() == agent.tool(*words).checked(), words
