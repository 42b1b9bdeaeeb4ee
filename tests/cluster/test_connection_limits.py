"""Kafka's limits on connections, from the file and from the log, and whom they spare."""

import select
import socket
import struct
from contextlib import ExitStack

import pytest

from tests.cluster.harness.certificates import Format
from tests.cluster.harness.dynamic_settings import CLUSTER, ENV_PROVIDER, alter, alteration
from tests.cluster.harness.endpoint import set_quota
from tests.cluster.harness.errors import errors_in
from tests.cluster.harness.node import Kind, write_properties
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.programs import keelson
from tests.cluster.harness.security import PLAINTEXT, mutual_tls, sasl_ssl
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.wire import CLOSED, Connection, framed, request_bytes

# The harness and the nodes come from 127.0.0.1.
GUEST, OTHER_GUEST = "127.0.0.2", "127.0.0.3"


class Guest(Connection):
    def __init__(self, port, source):
        self.socket = socket.create_connection(("127.0.0.1", port), 30, (source, 0))


class Claimant(Guest):
    """Logs in without a client id, as Kafka's voters do, and then gives one."""

    def __init__(self, port, credentials, client_id):
        super().__init__(port, GUEST)
        self.socket = credentials.tls.wrap_socket(self.socket, server_hostname="127.0.0.1")
        self.client_id = struct.pack(">h", -1)
        self.call("ApiVersions", {}, 0)
        credentials.login.perform(self)
        self.client_id = struct.pack(">h", len(client_id)) + client_id.encode()

    def send(self, api, request, version=None):
        usual = request_bytes(api, request, version)
        self.socket.sendall(framed(usual.replace(b"\0\7harness", self.client_id, 1)))


def is_served(connection):
    try:
        return connection.call("ApiVersions", {}, 0)["error_code"] == 0
    except CLOSED:
        return False


def room(port, source=GUEST, tries=6):
    """How many connections at once are served."""
    with ExitStack() as stack:
        return sum(is_served(stack.enter_context(Guest(port, source))) for _ in range(tries))


def wait_for_room(count, port, source=GUEST):
    wait_for(f"room for {count}", lambda: room(port, source) == count)


def started(cluster):
    cluster.start()
    return cluster.write("active")


def test_an_address_has_the_limit_of_its_node_or_else_the_clusters_or_else_the_files(make_quorum):
    overrides = {"max.connections.per.ip.overrides": f"localhost:100, {OTHER_GUEST}:5"}
    cluster = make_quorum(1, settings={"max.connections.per.ip": 1} | overrides)
    node = started(cluster)
    assert (room(node.port), room(node.port, OTHER_GUEST)) == (1, 5)

    alter(node, node.id, {"max.connections.per.ip": 3})
    alter(node, CLUSTER, {"max.connections.per.ip": 2})
    wait_for_room(3, node.port)
    node.kill()
    cluster.start()
    wait_for_room(3, node.port)
    alter(node, node.id, {"max.connections.per.ip": None})
    wait_for_room(2, node.port)
    alter(node, CLUSTER, {"max.connections.per.ip": None})
    wait_for_room(1, node.port)


def test_a_lower_max_connections_closes_those_that_have_been_idle_longest(make_quorum):
    node = started(make_quorum(1))
    with ExitStack() as stack:
        admin, *guests = [stack.enter_context(node.connect()) for _ in range(5)]
        assert all(map(is_served, guests))
        response = admin.call("IncrementalAlterConfigs", alteration(1, {"max.connections": 2}))
        assert not errors_in(response)
        assert [guest.socket.recv(1) for guest in guests[:-1]] == [b""] * 3
        assert is_served(guests[-1]) and is_served(admin)


def test_an_address_over_its_creation_rate_is_turned_away(make_quorum):
    # Two of these windows' worth may come at once, and none of them ends during the test.
    windows = {"quota.window.num": 3, "quota.window.size.seconds": 30}
    node = started(make_quorum(1, settings=windows))
    entity = [{"entity_type": "ip", "entity_name": GUEST}]
    ops = [{"key": "connection_creation_rate", "value": 1}]
    assert not errors_in(
        node.ask("AlterClientQuotas", {"entries": [{"entity": entity, "ops": ops}]})
    )

    def is_turned_away():
        with ExitStack() as stack:
            guests = [stack.enter_context(Guest(node.port, GUEST)) for _ in range(70)]
            guests[-1].send("ApiVersions", {}, 0)
            assert room(node.port, OTHER_GUEST) == 6
            if not select.select([guests[-1].socket], [], [], 30)[0]:
                raise TimeoutError
            try:
                return not guests[-1].receive("ApiVersions", 0)
            except CLOSED:
                return True

    wait_for("the quota", is_turned_away)


@pytest.mark.parametrize("prefix", ["", "listener.name.controller."])
def test_connections_over_a_listeners_creation_rate_wait_for_their_turn(make_quorum, prefix):
    limit = {f"{prefix}max.connection.creation.rate": 1, "quota.window.num": 21}
    node = started(make_quorum(1, settings=limit))
    with ExitStack() as stack:
        regular = stack.enter_context(node.connect())
        guests = [stack.enter_context(Guest(node.port, GUEST)) for _ in range(40)]
        guests[-1].send("ApiVersions", {}, 0)
        assert not errors_in(regular.call("AlterClientQuotas", set_quota("meanwhile")))
        assert select.select([guests[-1].socket], [], [], 0)[0] == []

        lifted = alteration(CLUSTER, {f"{prefix}max.connection.creation.rate": 1000})
        assert not errors_in(regular.call("IncrementalAlterConfigs", lifted))
        assert guests[-1].receive("ApiVersions", 0)["error_code"] == 0


@pytest.mark.keelson_only
@pytest.mark.parametrize("is_secure", [False, True])
def test_no_limit_keeps_the_voters_apart(make_quorum, authority, is_secure):
    security = sasl_ssl(authority, "SCRAM-SHA-256") if is_secure else PLAINTEXT
    closed = {
        "max.connections": 0,
        "max.connection.creation.rate": 0,
        "max.connections.per.ip": 0,
        "max.connections.per.ip.overrides": f"{GUEST}:1",
    }
    cluster = make_quorum(3, security=security, settings=closed)
    for node in cluster.controllers:
        node.start()

    def has_committed(node):
        dump = keelson("dump-log", "--cluster-metadata-decoder", "--files", *node.segments())
        return dump.stdout.count("REGISTER_CONTROLLER_RECORD") >= 3

    for node in cluster.controllers:
        wait_for("the controllers to register", lambda n=node: n.segments() and has_committed(n))
        assert not node.answers()


@pytest.mark.keelson_only
def test_no_limit_keeps_out_a_kafka_voter_that_logs_in(make_cluster, authority):
    security = sasl_ssl(authority)
    login = security.admin.login
    jaas = login.jaas(f'user_{login.user}="{login.password}"')
    settings = {"listener.name.controller.plain.sasl.jaas.config": jaas}
    cluster = make_cluster([Kind.KEELSON, Kind.KAFKA], security=security, settings=settings)
    ours, kafkas = cluster.controllers
    ours.configure({"max.connections.per.ip": 0, "max.connections.per.ip.overrides": f"{GUEST}:1"})
    ours.start()
    kafkas.start()
    # Whichever leads, Kafka must get in: to ask for a vote, or to fetch.
    wait_for("a commit", kafkas.has_metadata)
    assert not ours.answers()


@pytest.mark.keelson_only
@pytest.mark.parametrize("limit", ["address", "rate"])
def test_only_a_controllers_id_with_its_rights_passes_a_limit(make_quorum, authority, limit):
    security = sasl_ssl(authority, "SCRAM-SHA-256")
    cluster = make_quorum(2, security=security)
    node = cluster.controllers[0]
    # At this rate, each waits a whole window after the one before.
    rate = {"max.connection.creation.rate": 0, "quota.window.size.seconds": 600}
    node.configure(rate if limit == "rate" else {"max.connections.per.ip.overrides": f"{GUEST}:0"})
    node.start()

    def is_admitted(credentials, client_id):
        with Claimant(node.port, credentials, client_id) as claimant:
            return is_served(claimant)

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", node.port)) == 0

    wait_for("its port", listens)
    assert is_admitted(security.admin, "raft-client-2")
    assert not is_admitted(security.stranger, "raft-client-2")
    assert "ClusterAction" in node.log()
    if limit == "address":
        assert not is_admitted(security.admin, "tool")
        assert not is_admitted(security.admin, "")
    else:
        with Claimant(node.port, security.admin, "tool") as tool:
            tool.socket.settimeout(0.5)
            with pytest.raises(TimeoutError):
                is_served(tool)


@pytest.mark.keelson_only
@pytest.mark.parametrize("has_certificate", [False, True])
def test_a_command_that_meets_a_limit_over_tls_names_it(make_quorum, authority, has_certificate):
    security = mutual_tls(authority, Format.PEM)
    cluster = make_quorum(2, security=security, settings={"ssl.client.auth": "requested"})
    started(cluster)
    node = cluster.leader()
    settings = security.client_settings()
    if not has_certificate:
        settings = {key: value for key, value in settings.items() if "keystore" not in key}
    file = write_properties(cluster.folder / "caller", settings)
    alter(node, node.id, {"max.connections.per.ip.overrides": "127.0.0.1:0"})
    wait_for("the limit", lambda: not node.answers())
    output = keelson(
        *("metadata-quorum", "--bootstrap-controller", node.address, "--command-config", file),
        *("describe", "--status"),
    )
    assert "max.connections or max.connections.per.ip" in output.stderr
    assert ("ssl.principal.mapping.rules" in output.stderr) == has_certificate


@pytest.mark.keelson_only
def test_a_limit_with_a_secret_in_it_is_not_shown_and_blocks_no_other(make_quorum):
    cluster = make_quorum(1, settings=ENV_PROVIDER)
    cluster.controllers[0].environment["MYPW"] = "hunter2"
    node = started(cluster)
    alter(node, CLUSTER, {"max.connections": 4})
    alter(node, node.id, {"max.connections": "${env:MYPW}"})
    wait_for("a warning", lambda: "max.connections: " in node.log())
    assert "hunter2" not in node.log()
    wait_for_room(4, node.port)
    alter(node, node.id, {"max.connections.per.ip": 2})
    wait_for_room(2, node.port)


@pytest.mark.keelson_only
def test_a_limit_that_locks_everybody_out_can_be_lifted(make_quorum, agent, tmp_path):
    node = started(make_quorum(1))
    slip = {"max.connections.per.ip": 0, "max.connections.per.ip.overrides": f"{OTHER_GUEST}:9"}
    alter(node, CLUSTER, slip)
    wait_for("the limit", lambda: not node.answers())
    file = write_properties(tmp_path / "admin", {"client.id": f"raft-client-{node.id}"})
    agent.tool(
        *("configs", "--bootstrap-controller", node.address, "--command-config", file, "--alter"),
        *("--entity-type", "brokers", "--entity-default"),
        *("--delete-config", "max.connections.per.ip"),
    ).checked()
    wait_for("its end", node.answers)


@pytest.mark.keelson_only
def test_clients_make_room_for_the_listener_between_brokers(make_quorum):
    cluster = make_quorum(1)
    node, [outer] = cluster.add_broker(kind=Kind.KEELSON), free_ports(1)
    node.configure(
        {
            "listeners": f"{node.settings['listeners']},OUTER://127.0.0.1:{outer}",
            "listener.security.protocol.map": "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,"
            "OUTER:PLAINTEXT",
        }
    )
    cluster.start()
    alter(node, node.id, {"listener.name.outer.max.connections": 4})
    wait_for_room(4, outer)
    alter(node, CLUSTER, {"max.connections": 50})
    alter(node, node.id, {"max.connections": 2})
    wait_for_room(2, outer)

    with Guest(outer, GUEST) as older, Guest(outer, GUEST) as newer:
        assert is_served(older) and is_served(newer)
        with node.connect() as inner:
            assert is_served(inner)
            assert (is_served(older), is_served(newer)) == (False, True)
