"""A crowd of logins does not come between the voters."""

import select
import socket

import pytest

from tests.cluster.harness.crowd import Crowd
from tests.cluster.harness.security import sasl_ssl
from tests.cluster.harness.wire import Connection

pytestmark = pytest.mark.keelson_only


@pytest.fixture
def quorum(make_quorum, authority):
    patient = {"socket.connection.setup.timeout.ms": 120_000}
    return make_quorum(3, security=sasl_ssl(authority, "SCRAM-SHA-512"), settings=patient)


def test_a_leader_that_dies_under_a_crowd_of_logins_is_replaced_in_one_election(quorum):
    quorum.start()
    leader, followers, epoch = quorum.leader(), quorum.followers(), quorum.quorum()["leader_epoch"]
    admin = quorum.security.admin
    with Crowd([node.port for node in followers] * 750, admin) as crowd:
        crowd.say_hello()
        leader.kill()
        assert {response["error_code"] for response in crowd.log_in(admin.login)} == {0}
    quorum.write("after the crowd")
    assert quorum.quorum()["leader_epoch"] == epoch + 1


def test_a_voters_handshake_goes_before_a_crowd_from_the_same_address(quorum):
    node, voter, absent = quorum.controllers
    with socket.create_server(("127.0.0.1", absent.port)) as stand_in:
        stand_in.settimeout(30)
        voter.start()
        with stand_in.accept()[0] as dialled:
            voters_hello = dialled.recv(1 << 16)
    quorum.start([node, voter])

    with Crowd([node.port] * 600, quorum.security.admin) as crowd, select.epoll() as answers:
        node.pause()
        crowd.say_hello()
        with Connection(node.port) as last:
            last.socket.sendall(voters_hello)
            for waiting in [*crowd.members, last]:
                answers.register(waiting.socket, select.EPOLLIN | select.EPOLLONESHOT)
            node.resume()

            order = []  # epoll keeps that in which they became ready.
            while last.socket.fileno() not in order:
                ready = answers.poll(30)
                assert ready
                order += [descriptor for descriptor, _ in ready]
            assert order.index(last.socket.fileno()) < len(crowd.members) / 2
            assert last.socket.recv(1) == voters_hello[:1]
