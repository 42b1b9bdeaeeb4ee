"""What each release stored must open, whole, in every later one.

An archive in `released/` is the directory of a stopped combined node, and a backup of it. Never
change one. When a format changes, add another with the same contents.
"""

import shutil
from pathlib import Path

import pytest

from tests.cluster.harness.node import Kind
from tests.cluster.harness.partition import Partition
from tests.cluster.harness.programs import keelson, run
from tests.cluster.harness.security import OPEN_AUTHORIZER

pytestmark = pytest.mark.keelson_only

RELEASES = ["0.1.0"]
# However old the archive grows.
KEEP_OFFSETS = {"offsets.retention.minutes": 2**31 - 1, "group.initial.rebalance.delay.ms": 0}


@pytest.fixture(params=RELEASES)
def stored(request, tmp_path):
    shutil.unpack_archive(
        Path(__file__).with_name("released") / f"{request.param}.tar.gz", tmp_path / "stored"
    )
    return tmp_path / "stored"


def test_directory_opens_with_all_that_it_held(make_cluster, stored):
    cluster = make_cluster([Kind.KEELSON], combined=True, settings=KEEP_OFFSETS | OPEN_AUTHORIZER)
    [node] = cluster.nodes
    node.configure({"log.dirs": stored / "node-1"})
    node.data = stored / "node-1"
    cluster.start()

    def tool(name, *flags):
        return keelson(name, "--bootstrap-server", cluster.bootstrap, *flags).checked()

    assert tool("topics", "--list", "--exclude-internal").split() == ["after-snapshot", "orders"]
    assert "retention.ms=-1" in tool("configs", "--describe", "--topic", "orders")
    user = tool("configs", "--describe", "--user", "alice")
    assert "SCRAM-SHA-256=iterations=4096" in user
    assert "principal=User:alice, host=*, operation=READ" in tool(
        "acls", "--list", "--topic", "orders"
    )
    assert Partition(cluster, "orders").values() == [b"one", b"two", b"three"]
    # The group had read the first two.
    assert (
        run("kcat", "-b", cluster.bootstrap, "-G", "readers", "-e", "orders").checked() == "three\n"
    )
    assert not list(node.data.rglob("*damaged*")) and not list(node.data.rglob("*-stray"))


def test_backup_opens(stored):
    shell = ("metadata-shell", "--snapshot", stored / "metadata.backup")
    assert keelson(*shell, "ls", "/image/topics/byName").checked().split() == [
        "__consumer_offsets",
        "after-snapshot",
        "orders",
    ]
    assert "producer_byte_rate" in keelson(*shell, "tree", "/image/clientQuotas").checked()
