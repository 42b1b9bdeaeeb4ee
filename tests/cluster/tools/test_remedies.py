"""What a command advises works in the state in which it says so."""

import json
import re
import shutil

import pytest

from tests.cluster.harness.cluster import SMALL_BROKER, Voters
from tests.cluster.harness.node import Kind
from tests.cluster.harness.partition import new_partition
from tests.cluster.harness.programs import KEELSON, keelson, run
from tests.cluster.harness.waiting import wait_for
from tests.cluster.tools.advice import commands_in, remedies, wait_for_status
from tests.cluster.tools.settling import settle

pytestmark = pytest.mark.keelson_only

MESSAGES = [b"%d" % number for number in range(100)]


def reassign(cluster, topic, replicas, *flags):
    plan = cluster.folder / "plan.json"
    target = {"topic": topic, "partition": 0, "replicas": [node.id for node in replicas]}
    plan.write_text(json.dumps({"partitions": [target]}))
    through = ("--bootstrap-server", replicas[0].broker.address)
    return keelson("reassign-partitions", *through, "--reassignment-json-file", plan, *flags)


@pytest.mark.parametrize("is_moving", [False, True])
def test_offline_partition_keeps_the_messages_of_its_surviving_replica(make_cluster, is_moving):
    cluster = make_cluster([Kind.KEELSON], settings={"broker.session.timeout.ms": 2000})
    empty, survivor, lost = (cluster.add_broker(SMALL_BROKER, Kind.KEELSON) for _ in range(3))
    cluster.start()
    orders = new_partition(cluster, "orders", [lost, survivor])
    orders.write(*MESSAGES)
    survivor.stop()
    orders.wait_for_isr([lost])
    lost.kill()
    cluster.start([survivor])
    if is_moving:
        reassign(cluster, "orders", [empty, survivor], "--execute").checked()

    advice = remedies(wait_for_status(cluster, 1, "offline_partitions", "broker_down"))
    assert list(advice)[:2] == ["offline_partitions", "broker_down"]
    assert "first give every partition a leader" in advice["broker_down"]
    describe, elect = commands_in(advice["offline_partitions"], cluster, TOPIC="orders", N=0)
    assert re.search(rf"(Isr|Elr): {lost.id}\b", keelson(*describe).checked())
    assert ("a surviving replica first" in advice["offline_partitions"]) == is_moving
    if is_moving:
        reassign(cluster, "orders", [survivor, empty], "--execute", "--additional").checked()
    wait_for("the lost broker's session to end", lambda: keelson(*elect).status == 0)
    orders.move([empty, survivor])
    [unregister] = commands_in(advice["broker_down"], cluster, ID=lost.id)
    keelson(*unregister).checked()
    wait_for_status(cluster, 0)
    assert orders.values() == MESSAGES


def test_partition_does_not_wait_for_a_removed_replica(make_cluster):
    cluster = make_cluster([Kind.KEELSON], settings={"broker.session.timeout.ms": 2000})
    kept, _ = (cluster.add_broker(SMALL_BROKER, Kind.KEELSON) for _ in range(2))
    cluster.start()
    orders = new_partition(cluster, "orders", configs={"min.insync.replicas": 2})
    orders.write(*MESSAGES)
    orders.move([kept])
    kept.kill()
    cluster.start()
    wait_for_status(cluster, 0)
    assert orders.values() == MESSAGES


def test_throttled_move_leaves_a_dead_broker(kafka):
    live, dead = kafka.brokers
    for topic in ("stranded", "refused"):
        kafka.tool(
            "topics", "--create", "--topic", topic, "--replica-assignment", "101:102"
        ).checked()
    settle(kafka)
    dead.stop()

    def throttles():
        settle(kafka)
        describe = ("configs", "--bootstrap-server", live.address, "--describe")
        printed = "".join(
            keelson(*describe, *entity).checked()
            for entity in (("--broker", live.id), ("--topic", "stranded"), ("--topic", "refused"))
        )
        return "throttled" in printed

    throttled = ("--execute", "--throttle", 1000)
    refused = reassign(kafka, "refused", [live], *throttled, "--disallow-replication-factor-change")
    assert "INVALID_REPLICATION_FACTOR" in refused.stderr and not throttles()

    reassign(kafka, "stranded", [live], *throttled).checked()
    assert throttles()
    wait_for(
        "the move", lambda: "completed" in reassign(kafka, "stranded", [live], "--verify").checked()
    )
    assert not throttles()
    for topic in ("stranded", "refused"):
        keelson(
            "topics", "--bootstrap-server", live.address, "--delete", "--topic", topic
        ).checked()


def test_shell_fails_over_a_path_that_it_cannot_use(make_cluster):
    cluster = make_cluster([Kind.KEELSON])
    cluster.start()
    shell = (KEELSON, "metadata-shell", "-s", cluster.nodes[0].data)
    for line in (
        "cat /no",
        "cat /image",
        "ls no",
        "find no",
        "tree no",
        "cd /local/version",
        "man no",
    ):
        assert run(*shell, *line.split()).status == 1, line
    script = run(*shell, stdin="cat /no\nls /\n")
    assert script.status == 1 and script.stdout.endswith("image\nlocal\n")


def test_new_disk_beside_formatted_ones_is_formatted_as_advised(make_cluster, tmp_path):
    cluster = make_cluster([Kind.KEELSON], combined=True)
    [node] = cluster.nodes
    node.configure({"log.dirs": f"{node.data},{tmp_path / 'new'}"})
    info = ("storage", "info", "-c", node.config)
    [words] = commands_in(keelson(*info).stderr, cluster)
    keelson(*words, "-c", node.config, "-t", cluster.id).checked()
    keelson(*info).checked()
    cluster.start()


def test_new_metadata_disk_is_formatted_as_advised(make_cluster, tmp_path):
    cluster = make_cluster([Kind.KEELSON])
    broker = cluster.add_broker(
        SMALL_BROKER | {"metadata.log.dir": tmp_path / "meta"}, Kind.KEELSON
    )
    shutil.rmtree(tmp_path / "meta")
    refused = keelson("start", broker.config, "--env", CLUSTER_ID=cluster.id)
    [words] = commands_in(refused.stderr, cluster)
    keelson(*words, "-c", broker.config, "-t", cluster.id).checked()
    cluster.start()


def test_log_without_its_meta_properties_is_rebuilt_as_advised(make_cluster, tmp_path):
    cluster = make_cluster([Kind.KEELSON] * 2, voters=Voters.STANDALONE)
    node, other = cluster.nodes
    cluster.start([node])
    cluster.write("precious")
    node.stop()
    (node.data / "meta.properties").unlink()
    rebuild = ("recover", "rebuild", "-c", node.config, "--execute", "--from")
    assert "copy the log's folder to a new directory" in keelson(*rebuild, node.data).stderr
    shutil.copytree(node.metadata_folder, tmp_path / "new" / node.metadata_folder.name)
    shutil.copy(other.data / "meta.properties", tmp_path / "new")
    keelson(*rebuild, tmp_path / "new").checked()
    cluster.start([node])
    assert "precious" in keelson("metadata-shell", "-s", node.data, "tree", "/image").checked()


@pytest.mark.parametrize(
    ("wrong", "advice", "right"),
    [
        ("", "give --standalone", "-s"),
        ("-s -N", "give only one", "-s"),
        ("-s -r 3.0", "from 3.3-IV3", "-s -r 3.9"),
        ("-s -f kraft.version=0", "leave that feature out", "-s"),
        ("-s -r 4.0 -f metadata.version=25", "give only one", "-s -r 4.0"),
        ("-s -f group.version", "write it as group.version=1", "-s -f group.version=1"),
        (
            "-s -r 3.9 -f eligible.leader.replicas.version=1",
            "raise --release-version",
            "-s -r 4.0 -f eligible.leader.replicas.version=1",
        ),
    ],
)
def test_format_works_with_the_flags_that_it_advises(make_cluster, wrong, advice, right):
    cluster = make_cluster([Kind.KEELSON], voters=Voters.STANDALONE)
    [node] = cluster.nodes
    shutil.rmtree(node.data)
    command = ("storage", "format", "-c", node.config, "-t", cluster.id)
    assert advice in keelson(*command, *wrong.split()).stderr
    keelson(*command, *right.split()).checked()
    cluster.start()
