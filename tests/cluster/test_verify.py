"""`keelson storage verify`, and what `start` refuses, on directories that Kafka wrote."""

import pytest

from tests.cluster.harness.cluster import SMALL_BROKER
from tests.cluster.harness.node import Kind
from tests.cluster.harness.programs import keelson
from tests.cluster.harness.security import OPEN_AUTHORIZER, sasl_ssl
from tests.cluster.harness.state import FREQUENT_SNAPSHOTS, offset_of, states
from tests.cluster.harness.topics import create
from tests.cluster.harness.writes import Writes

pytestmark = pytest.mark.keelson_only


def verify(node, *flags):
    return keelson("storage", "verify", "-c", node.config, *flags)


@pytest.mark.parametrize("release", ["4.4.0", "3.9.1"])
def test_verify_agrees_with_every_snapshot_of_a_running_kafka(make_cluster, release):
    settings = FREQUENT_SNAPSHOTS | OPEN_AUTHORIZER
    cluster = make_cluster([Kind.KAFKA], settings=settings, release=release)
    [node] = cluster.controllers
    broker = cluster.add_broker(SMALL_BROKER | OPEN_AUTHORIZER)
    cluster.start()
    for topic in ("kept", "deleted"):
        create(cluster, topic, partitions=3, replicas=1, configs={"retention.ms": "100000"})
    scram = ["--user", "alice", "--add-config", "SCRAM-SHA-256=[password=secret]"]
    cluster.tool("configs", "--alter", *scram).checked()
    cluster.tool("acls", "--add", "--allow-principal", "User:alice", "--topic", "kept").checked()
    states(cluster, [node])
    cluster.admin("delete_topic", topic="deleted")
    broker.stop()
    states(cluster, [node])
    cluster.start()

    with Writes(cluster) as writes:
        writes.wait_for_flow()
        snapshots = [file.name for file in node.snapshots() if offset_of(file) > 0]
        printed = verify(node).checked()
    assert len(snapshots) >= 2
    assert all(f"{name} matches" in printed for name in snapshots)
    assert printed.endswith("topics 1, ACLs 1.\nNode 1 can be swapped.\n")

    node.kill()
    before = node.contents()
    verify(node).checked()
    policy = "create.topic.policy.class.name"
    refusal = verify(node, "--override", f"{policy}=a.Policy", "--override", "log.dirs=/nowhere")
    assert refusal.status == 1
    assert policy in refusal.stdout
    assert "/nowhere is not formatted" in refusal.stdout
    assert node.contents() == before


def test_a_log_that_is_too_new_is_refused_before_any_file_changes(make_cluster):
    cluster = make_cluster([Kind.KAFKA], settings={"unstable.feature.versions.enable": "true"})
    [node] = cluster.controllers
    cluster.start()
    cluster.write("after the first records")
    node.stop()
    # As older releases leave it. A start that goes ahead adds the id, and makes the lock file.
    meta = node.data / "meta.properties"
    meta.write_text(meta.read_text().replace("directory.id", "#"))
    (node.data / ".lock").unlink(missing_ok=True)

    before = node.contents()
    for output in (keelson("start", node.config), verify(node)):
        assert output.status == 1
        assert "level 34" in output.stdout + output.stderr
        assert "3.3-IV3 to 4.4-IV2" in output.stdout + output.stderr
    assert node.contents() == before


def test_verify_shows_every_warning_and_passes_over_the_harmless_ones(make_quorum):
    [node] = make_quorum(1).controllers
    with node.config.open("a") as file:
        file.write("num.partition=3\nnode.id=1\nnum.io.threads=0\n")
    checked = keelson("check-config", node.config).checked()
    warnings = [line for line in checked.splitlines() if line.startswith("warning: ")]
    assert len(warnings) == 3
    printed = verify(node).checked()
    assert set(warnings) <= set(printed.splitlines())
    assert printed.endswith("can be swapped.\n")


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        ("advertised.listeners=CONTROLLER://127.0.0.9:1", "its certificate is not for that"),
        ("controller.quorum.voters=1@127.0.0.1:1,2@localhost:1", "voters 1 and 2 share"),
        ("sasl.enabled.mechanisms=SCRAM-SHA-512", "add that to sasl.enabled.mechanisms"),
        ("listener.name.CONTROLLER.ssl.client.auth=required", "Kafka would ignore this"),
    ],
)
def test_a_warning_that_can_cost_the_quorum_is_in_the_way(make_quorum, authority, slip, cause):
    node, _ = make_quorum(2, security=sasl_ssl(authority, "SCRAM-SHA-256")).controllers
    verify(node).checked()
    keelson("check-config", node.config, "--override", slip).checked()
    output = verify(node, "--override", slip)
    assert output.status == 1
    assert cause in output.stdout.partition("In the way:")[2]
