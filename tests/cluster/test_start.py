"""What `keelson start` does with bad settings and bad directories."""

import re
import shutil
import socket
import struct

import pytest

from tests.cluster.harness.node import Kind
from tests.cluster.harness.ports import has_ipv6_loopback
from tests.cluster.harness.programs import keelson

pytestmark = pytest.mark.keelson_only


def assert_refused(node, *mentions):
    """Returns the one line with which the node refuses to start."""
    output = keelson("start", node.config)
    assert output.status > 0
    [line] = (output.stdout + output.stderr).splitlines()
    for mention in mentions:
        assert str(mention) in line
    return line


@pytest.fixture
def quorum(make_quorum):
    return make_quorum(1)


@pytest.fixture
def node(quorum):
    return quorum.controllers[0]


@pytest.mark.parametrize(
    ("key", "value", "mention"),
    [
        ("node.id", "one", "node.id"),
        ("process.roles", "", "process.roles"),
        ("listeners", "CONTROLLER://127.0.0.1", "listeners"),
        ("controller.quorum.voters", "1@", "controller.quorum.voters"),
        ("controller.quorum.fetch.timeout.ms", "-1", "controller.quorum.fetch.timeout.ms"),
        ("listener.security.protocol.map", "CONTROLLER:SSL", "ssl.keystore.location"),
        ("listener.security.protocol.map", "CONTROLLER:SASL_PLAINTEXT", "Kerberos"),
        ("authorizer.class.name", "com.example.Authorizer", "com.example.Authorizer"),
    ],
)
def test_bad_setting_is_refused_by_name(node, key, value, mention):
    node.configure({key: value})
    assert_refused(node, mention)


def test_missing_config_file_is_refused(node):
    node.config.unlink()
    assert_refused(node, node.config)


@pytest.mark.parametrize("exists", [True, False])
def test_unformatted_directory_is_refused(node, exists):
    shutil.rmtree(node.data)
    if exists:
        node.data.mkdir()
    assert_refused(node, node.data, "storage format")


def test_directory_of_another_node_is_refused(make_quorum):
    first, second, _ = make_quorum(3).controllers
    first.configure({"log.dirs": second.data})
    assert_refused(first, second.data, "node.id")


def test_directory_of_another_cluster_is_refused(make_quorum, quorum, node):
    other = make_quorum(1)
    node.configure({"metadata.log.dir": other.controllers[0].data})
    assert_refused(node, quorum.id, other.id)


def test_directory_in_use_is_refused(make_quorum, quorum, node):
    quorum.start()
    [twin] = make_quorum(1).controllers
    twin.configure({"log.dirs": node.data})
    assert_refused(twin, node.data)
    quorum.write("unharmed")


def test_busy_port_is_refused(node):
    with socket.create_server(("127.0.0.1", node.port)):
        assert_refused(node, node.port)


def write_and_stop(quorum):
    """Returns the only segment, and the position and base offset of each of its batches."""
    quorum.start()
    for number in range(10):
        node = quorum.write(f"write-{number}")
    assert node.stop() == 0
    [segment] = node.segments()
    data, position, batches = segment.read_bytes(), 0, []
    while position < len(data):
        offset, length = struct.unpack_from(">qi", data, position)
        batches.append((position, offset))
        position += 12 + length
    return segment, batches


@pytest.mark.parametrize("tear", ["in the header", "in the records", "zeros"])
def test_torn_tail_is_trimmed(quorum, node, tear):
    segment, batches = write_and_stop(quorum)
    data = segment.read_bytes()
    position, offset = batches[-1]
    [count] = struct.unpack_from(">i", data, position + 57)
    next_batch = struct.pack(">q", offset + count) + data[position + 8 :]
    tails = {
        "in the header": next_batch[:9],
        "in the records": next_batch[:-3],
        "zeros": bytes(512),
    }
    segment.write_bytes(data + tails[tear])

    quorum.start()
    quorum.write("after").stop()
    assert segment.read_bytes().startswith(data)
    log = quorum.agent.dump(node.segments())
    assert '"write-9"' in log
    assert '"after"' in log


@pytest.mark.parametrize("byte", [7, 9, 16, 65], ids=["offset", "length", "magic", "record"])
def test_damage_within_the_log_stops_the_node_and_deletes_nothing(quorum, node, byte):
    def files():
        return {path: path.read_bytes() for path in segment.parent.iterdir()}

    segment, batches = write_and_stop(quorum)
    position, offset = batches[len(batches) // 2]
    data = bytearray(segment.read_bytes())
    data[position + byte] ^= 0x10
    segment.write_bytes(data)

    before = files()
    line = assert_refused(node, segment)
    assert re.search(rf"offset {offset}\b", line)
    assert files() == before


@pytest.mark.skipif(not has_ipv6_loopback(), reason="this machine has no ::1")
@pytest.mark.parametrize("kind", Kind)
def test_the_ipv4_wildcard_listens_in_ipv6_too(make_cluster, kind):
    cluster = make_cluster([kind])
    [node] = cluster.nodes
    node.configure(
        {
            "listeners": f"CONTROLLER://0.0.0.0:{node.port}",
            "advertised.listeners": f"CONTROLLER://{node.address}",
        }
    )
    cluster.start()
    socket.create_connection(("::1", node.port)).close()
