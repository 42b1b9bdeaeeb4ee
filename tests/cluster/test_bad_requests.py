"""A malformed request closes its own connection and harms nothing else."""

import contextlib
import struct

import pytest

from tests.cluster.harness.endpoint import DESCRIBE_QUORUM, set_quota
from tests.cluster.harness.errors import POLICY_VIOLATION
from tests.cluster.harness.node import Kind
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.wire import Connection, framed, request_bytes, varint

VALID = request_bytes("DescribeQuorum", DESCRIBE_QUORUM)
HEADER = request_bytes("DescribeQuorum", {"topics": []})[:-2]

MALFORMED = {
    "negative length": struct.pack(">i", -5),
    "length past the limit": struct.pack(">i", 2**31 - 1),
    "empty frame": framed(b""),
    "half a header": framed(VALID[:5]),
    "unknown API": framed(struct.pack(">h", 9999) + VALID[2:]),
    "unknown version": framed(VALID[:2] + struct.pack(">h", 99) + VALID[4:]),
    "half a body": framed(VALID[:-8]),
    "huge count": framed(HEADER + varint(2**31 - 1)),
    "endless varint": framed(HEADER + b"\xff" * 20),
    "HTTP": b"GET / HTTP/1.1\r\n\r\n",
    "TLS": b"\x16\x03\x01\x02\x00\x01",
}


def test_malformed_request_closes_only_its_own_connection(make_quorum):
    cluster = make_quorum(1)
    cluster.start()
    node = cluster.write("before")
    epoch = cluster.quorum()["leader_epoch"]
    with Connection(node.port) as bystander, Connection(node.port) as stalled:
        stalled.socket.sendall(framed(VALID)[:9])
        for name, data in MALFORMED.items():
            with Connection(node.port) as offender, contextlib.suppress(ConnectionResetError):
                offender.socket.sendall(data)
                assert offender.socket.recv(1) == b"", name
            response = bystander.call("AlterClientQuotas", set_quota("bystander"))
            assert response["entries"][0]["error_code"] == 0, name
        stalled.socket.sendall(framed(VALID)[9:])
        assert stalled.receive("DescribeQuorum")["error_code"] == 0
    assert cluster.quorum()["leader_epoch"] == epoch
    if node.kind == Kind.KEELSON:
        assert "seems to speak TLS" in node.log()
        assert "seems to speak HTTP" in node.log()


def test_client_that_never_reads_delays_nobody(make_quorum):
    cluster = make_quorum(1)
    cluster.start()
    node = cluster.leader()
    with Connection(node.port, timeout=0.5) as deaf:
        with pytest.raises(TimeoutError):  # The node stops reading too.
            for _ in range(2000):
                deaf.socket.sendall(framed(VALID) * 1000)
        assert node.commits("meanwhile")


@pytest.mark.keelson_only
def test_limits_on_connections_and_large_frames(make_quorum):
    limits = {"max.connections": 8, "queued.max.request.bytes": 300_000}
    cluster = make_quorum(1, settings=limits)
    cluster.start()
    node = cluster.leader()
    with contextlib.ExitStack() as stack:
        silent = [stack.enter_context(Connection(node.port)) for _ in range(9)]
        assert silent[0].socket.recv(1) == b""
        assert node.commits("past the silent ones")

        for slow in silent[-2:]:
            slow.socket.sendall(struct.pack(">i", 200_000) + bytes(190_000))
        wait_for("one to be closed", lambda: "queued.max.request.bytes" in node.log())
        assert node.commits("past the slow ones")


def test_two_billion_partitions_are_refused(make_quorum):
    cluster = make_quorum(1)
    cluster.start()
    topic = {"name": "vast", "num_partitions": 2_000_000_000, "replication_factor": 1}
    response = cluster.write("active").ask("CreateTopics", {"topics": [topic], "timeout_ms": 5000})
    assert response["topics"][0]["error_code"] == POLICY_VIOLATION
