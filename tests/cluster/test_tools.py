"""Kafka's tools work on our quorum and our files, and ours print what Kafka's print."""

import json
import re
import shutil

import pytest

from tests.cluster.harness.endpoint import CONTROLLERS
from tests.cluster.harness.programs import keelson
from tests.cluster.harness.topics import create
from tests.cluster.harness.waiting import wait_for


def without_times(text):
    text = re.sub(r"(MaxFollowerLagTimeMs: +)\S+", r"\1TIME", text)
    return re.sub(r"\b\d{13}\b", "TIME", text)


def copy_of_log(cluster, folder):
    """A follower's segments, copied while it is stopped so that no batch is half written."""
    cluster.wait_until_caught_up()
    follower = cluster.followers()[0]
    follower.stop()
    return [shutil.copy(segment, folder) for segment in follower.segments()]


@pytest.mark.parametrize("via", ["--bootstrap-controller", "--bootstrap-server"])
def test_kafkas_tool_describes_the_quorum(cluster, agent, via):
    node = cluster.followers()[0] if via == "--bootstrap-controller" else cluster.brokers[0]

    def describe(flag):
        return agent.tool("metadata-quorum", via, node.address, "describe", flag).checked()

    wait_for("the brokers to fetch", lambda: len(cluster.quorum()["observers"]) == 3)
    status = dict(re.findall(r"(\w+):\s+(.*)", describe("--status")))
    assert status["ClusterId"] == cluster.id
    assert int(status["LeaderId"]) == cluster.leader().id
    assert {voter["id"]: voter["endpoints"] for voter in json.loads(status["CurrentVoters"])} == {
        node.id: [f"CONTROLLER://{node.address}"] for node in cluster.controllers
    }
    rows = [line.split() for line in describe("--replication").splitlines()[1:]]
    assert [row[-1] for row in rows] == ["Leader", *["Follower"] * 2, *["Observer"] * 3]
    assert {int(row[0]) for row in rows} == {node.id for node in cluster.nodes}


def test_kafkas_tool_decodes_the_log(cluster, agent, topic, tmp_path):
    create(cluster, topic, configs={"retention.ms": "1000"})
    cluster.admin("delete_topic", topic=topic)
    log = agent.dump(copy_of_log(cluster, tmp_path))
    expected = (
        "FEATURE_LEVEL REGISTER_CONTROLLER REGISTER_BROKER TOPIC PARTITION CONFIG REMOVE_TOPIC"
    )
    assert set(re.findall(r'"type":"(\w+)_RECORD"', log)) >= set(expected.split())


@pytest.mark.keelson_only
def test_dump_log_prints_what_kafkas_prints(cluster, agent, topic, tmp_path):
    create(cluster, topic, partitions=2, replicas=2, configs={"retention.ms": "1000"})
    cluster.admin("set_quota", client=topic, key="producer_byte_rate", value=123456789)
    checkpoints = cluster.leader().metadata_folder.glob("*.checkpoint")
    for file in [*copy_of_log(cluster, tmp_path), *checkpoints]:
        command = ("dump-log", "--cluster-metadata-decoder", "--files", file)
        assert keelson(*command).checked() == agent.tool(*command).checked()


@pytest.mark.keelson_only
@pytest.mark.parametrize("voters", ["static", "initial-controllers"])
def test_metadata_quorum_prints_what_kafkas_prints(make_quorum, agent, voters):
    # With no idle writes, the offsets stand still between the two tools.
    cluster = make_quorum(3, voters=voters, settings={"metadata.max.idle.interval.ms": 0})
    cluster.start()
    wait_for("the controllers to register", lambda: len(cluster.leader().members(CONTROLLERS)) == 3)
    cluster.write("last")
    cluster.wait_until_caught_up()
    address = cluster.followers()[0].address
    for flag in ("--status", "--replication"):
        command = ("metadata-quorum", "--bootstrap-controller", address, "describe", flag)
        ours, kafkas = keelson(*command).checked(), agent.tool(*command).checked()
        assert without_times(ours) == without_times(kafkas)


@pytest.mark.keelson_only
@pytest.mark.parametrize(
    ("voters", "flags"),
    [
        ("static", []),
        ("static", ["--release-version", "3.9"]),
        ("standalone", ["--standalone"]),
        ("standalone", ["--initial-controllers", f"1@127.0.0.1:9093:{'A' * 10}B{'A' * 11}"]),
    ],
)
def test_storage_format_leaves_what_kafkas_leaves(make_quorum, agent, voters, flags):
    cluster = make_quorum(1, voters=voters)
    [node] = cluster.controllers

    def format_with(tool):
        shutil.rmtree(node.data)
        command = ("storage", "format", "--cluster-id", cluster.id, "--config", node.config, *flags)
        printed = tool(*command).checked()
        assert tool(*command).status == 1
        assert tool(*command, "--ignore-formatted").status == 0

        info = ("storage", "info", "--config", node.config)
        assert keelson(*info).checked() == agent.tool(*info).checked()
        meta = dict(re.findall(r"(?m)^([\w.]+)=(.*)", (node.data / "meta.properties").read_text()))
        log = agent.dump(node.metadata_folder.glob("*.checkpoint"))
        log = without_times(log.replace(meta.pop("directory.id"), "DIRECTORY"))
        return {
            "printed": re.findall(r"(?m)^Formatting.*", printed),
            "files": sorted(path.relative_to(node.data) for path in node.data.rglob("*")),
            "meta": meta,
            "records": re.findall(r"(?m)^\| offset.* headerKeys: \[\] (.*)", log),
        }

    kafkas = format_with(agent.tool)
    assert all(kafkas.values())
    assert format_with(keelson) == kafkas


@pytest.mark.keelson_only
def test_storage_info_reports_an_unformatted_directory_as_kafkas_does(make_quorum, agent):
    [node] = make_quorum(1).controllers
    (node.data / "meta.properties").unlink()
    command = ("storage", "info", "--config", node.config)
    ours, kafkas = keelson(*command), agent.tool(*command)
    assert (ours.status, ours.stdout) == (kafkas.status, kafkas.stdout)


@pytest.mark.keelson_only
def test_random_uuid_is_fresh_and_in_kafkas_form():
    printed = {keelson("storage", "random-uuid").checked() for _ in range(20)}
    assert len(printed) == 20
    assert all(re.fullmatch(r"\w[\w-]{20}[AQgw]\n", line) for line in printed)
