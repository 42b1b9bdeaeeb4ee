"""What `backup` and `recover` say, refuse and leave alone."""

import re
import shutil
import stat

import pytest

from tests.cluster.guarded import SOFTWARE
from tests.cluster.harness.cluster import Voters
from tests.cluster.harness.errors import OFFSET_OUT_OF_RANGE
from tests.cluster.harness.node import Kind
from tests.cluster.harness.partition import Partition, call, new_partition
from tests.cluster.harness.programs import keelson
from tests.cluster.recovery.steps import back_up, rebuild

pytestmark = pytest.mark.keelson_only


@pytest.fixture
def site(make_cluster):
    cluster = make_cluster([Kind.KEELSON], voters=Voters.STANDALONE, combined=True)
    cluster.start()
    new_partition(cluster, "early").write(b"kept")
    backup = back_up(cluster)
    new_partition(cluster, "late")
    return cluster, cluster.nodes[0], backup


def topics(source):
    return keelson("metadata-shell", "-s", source, "ls", "/image/topics/byName").checked().split()


def recover(node, *flags):
    return keelson("recover", "rebuild", "--config", node.config, *flags)


def test_backup_is_private_and_opens_in_the_shell(site):
    cluster, _, backup = site
    assert topics(backup) == ["early"]
    backup.chmod(0o644)
    assert topics(back_up(cluster)) == ["early", "late"]
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert list(backup.parent.glob("*.part")) == []


def test_inspection_names_the_best_source_and_what_the_others_lack(site, tmp_path):
    cluster, node, backup = site
    node.stop()
    damaged = shutil.copytree(node.data, tmp_path / "damaged")
    segment = next(damaged.glob("__cluster_metadata-0/*.log"))
    segment.write_bytes(segment.read_bytes().replace(b"late", b"lame"))
    for snapshot in damaged.glob("__cluster_metadata-0/*.checkpoint"):
        snapshot.unlink()

    printed = keelson(
        "recover", "inspect", backup, damaged, tmp_path / "nothing", node.data
    ).checked()
    assert printed.endswith(f"The best source is {node.data}\n")
    assert printed.count(cluster.id) == 3 and printed.count("It lacks the topics late.") == 2
    assert f"Damage: {segment} is damaged" in printed and "nothing does not exist" in printed
    refused = recover(node, "--from", damaged, "--execute")
    assert refused.status == 1 and "--accept-data-loss" in refused.stderr


def test_nothing_changes_without_consent(site, make_cluster):
    _, node, backup = site
    assert "locked by another process" in recover(node, "--from", node.data, "--execute").stderr
    node.stop()
    before = node.contents()
    plan = recover(node, "--from", backup).checked()
    assert "DELETE" in plan and "Stale ISRs" in plan and "newer, and has the topics late" in plan
    assert "--accept-data-loss" in recover(node, "--from", backup, "--execute").stderr
    assert "Nothing was changed" in recover(node, "--from", backup, "--from", node.data).checked()
    assert node.contents() == before

    [stranger] = make_cluster([Kind.KEELSON]).nodes
    assert "belongs to cluster" in recover(stranger, "--from", node.data, "--execute").stderr


def test_until_leaves_out_a_record_and_the_old_log_is_kept(site):
    cluster, node, _ = site
    node.stop()
    dump = keelson(
        "dump-log", "--cluster-metadata-decoder", "--files", node.segments()[0]
    ).checked()
    offset = int(re.search(r'offset: (\d+) .*"name":"late"', dump)[1])
    # The record after it is that topic's partition, in the same batch.
    flags = ("--from", node.data, "--until", offset + 1, "--execute")
    for _ in range(3):
        assert "leaves out the topics late" in recover(node, *flags).checked()
    assert topics(node.data / "__cluster_metadata-0.before_recovery_1-stray") == ["early", "late"]
    cluster.start()
    assert topics(node.data) == ["early"]
    assert any(b"kept" in file.read_bytes() for file in node.data.glob("early-0/*.log"))


def test_kafka_starts_beside_the_log_that_was_set_aside(site):
    cluster, node, _ = site
    node.stop()
    node.become(Kind.KAFKA, [node.config])
    rebuild(node, node.data)
    cluster.start()
    assert cluster.admin("describe_topic", topic="late")
    assert topics(node.data / "__cluster_metadata-0.before_recovery_1-stray") == ["early", "late"]


def test_old_metadata_version_keeps_static_voters(make_cluster):
    cluster = make_cluster([Kind.KEELSON] * 3, format_flags=["--release-version", "3.7"])
    cluster.start()
    cluster.write("marker")
    node = cluster.leader()
    for each in cluster.nodes:
        each.kill()
    alone = f"{node.id}@{node.address}"
    assert f"controller.quorum.voters={alone}" in recover(node, "--from", node.data).stderr
    node.configure({"controller.quorum.voters": alone})
    rebuild(node, node.data)
    cluster.write("again")


def test_broker_from_beyond_the_log_cannot_register(site):
    cluster, node, _ = site
    features = [
        {"name": each["name"], "max_supported_version": each["max_version"]}
        for each in call(node, "ApiVersions", SOFTWARE)["supported_features"]
    ]

    def register(previous_epoch):
        request = {
            "broker_id": 7,
            "cluster_id": cluster.id,
            "incarnation_id": b"\1" * 16,
            "listeners": [{"name": "PLAINTEXT", "host": "127.0.0.1", "port": node.broker.port}],
            "features": features,
            "log_dirs": [b"\2" * 16],
            "previous_broker_epoch": previous_epoch,
        }
        return call(node, "BrokerRegistration", request)["error_code"]

    assert register(previous_epoch=10**6) == OFFSET_OUT_OF_RANGE
    assert "Broker 7 last registered at offset 1000000" in node.log()
    assert register(previous_epoch=-1) == 0


@pytest.mark.parametrize(
    ("voters", "remedy"),
    [
        ("{own}", "lacks voter 2"),
        ("1@elsewhere:1,2@b:1,3@c:1", "correct one of them"),
        ("b:1", "id@host:port"),
    ],
)
def test_wrong_list_of_voters_is_refused(make_cluster, voters, remedy):
    node = make_cluster([Kind.KEELSON] * 3, voters=Voters.INITIAL_CONTROLLERS).nodes[0]
    before = node.contents()
    command = ("recover", "set-endpoints", "-c", node.config, "--voters")
    assert remedy in keelson(*command, voters.format(own=f"1@{node.address}"), "--execute").stderr
    assert "Voter 2 moves" in keelson(*command, f"1@{node.address},2@b:1,3@c:1").checked()
    assert node.contents() == before


@pytest.mark.parametrize("host", ["", "0.0.0.0"])
def test_listener_on_every_interface_goes_by_the_hosts_name(make_cluster, host):
    cluster = make_cluster([Kind.KEELSON] * 3, voters=Voters.INITIAL_CONTROLLERS)
    cluster.start()
    backup, (node, *others) = back_up(cluster), cluster.nodes
    for each in cluster.nodes:
        each.kill()
    node.configure({"listeners": f"CONTROLLER://{host}:{node.port}"})
    own = re.search(r"no controller at (\S+:\d+)", recover(node, "--from", backup).checked())[1]
    voters = f"1@{own},2@b:1,3@c:1"
    keelson("recover", "set-endpoints", "-c", node.config, "--voters", voters).checked()
    add = ("--command-config", node.config, "add-controller", "--dry-run")
    cluster.start(others)
    refused = keelson("metadata-quorum", "--bootstrap-controller", others[0].address, *add)
    assert f"at CONTROLLER://{own}: it is a voter already" in refused.stderr


def test_second_rebuild_stays_ahead_of_the_first(site, tmp_path):
    cluster, node, _ = site
    node.stop()
    copy = shutil.copytree(node.data, tmp_path / "copy")
    epochs = []
    for _ in range(2):
        recover(node, "--from", copy, "--execute").checked()
        cluster.start()
        epochs.append(
            (cluster.quorum()["leader_epoch"], Partition(cluster, "early").state()["leader_epoch"])
        )
        node.stop()
    assert all(second > first + 1000 for first, second in zip(*epochs, strict=True))


def test_disk_that_is_not_mounted_is_not_formatted(site, tmp_path):
    _, node, _ = site
    node.stop()
    node.configure({"log.dirs": f"{node.data},{tmp_path / 'absent'}"})
    assert "is not formatted" in recover(node, "--from", node.data, "--execute").stderr
    assert not (tmp_path / "absent").exists()
