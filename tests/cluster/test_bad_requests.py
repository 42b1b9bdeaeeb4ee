"""A malformed request closes its own connection and harms nothing else."""

import contextlib
import struct

from tests.cluster.harness.endpoint import DESCRIBE_QUORUM, set_quota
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
