"""Logins to a controller, and between controllers."""

import base64
import dataclasses
import hashlib
import struct
import time

import pytest

from tests.cluster.guarded import BROKER_CONFIGS, SOFTWARE
from tests.cluster.harness.certificates import STORE_PASSWORD
from tests.cluster.harness.cluster import SMALL_BROKER, Voters
from tests.cluster.harness.credentials import Credentials, Login, tls
from tests.cluster.harness.endpoint import DESCRIBE_QUORUM, Endpoint
from tests.cluster.harness.errors import ILLEGAL_SASL_STATE, TOKEN_REQUEST_NOT_ALLOWED
from tests.cluster.harness.node import write_properties
from tests.cluster.harness.programs import keelson
from tests.cluster.harness.security import sasl_ssl
from tests.cluster.harness.state import FREQUENT_SNAPSHOTS, states
from tests.cluster.harness.topics import create
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.wire import CLOSED, framed

pytestmark = pytest.mark.keelson_only

SCRAM = "SCRAM-SHA-512"
TOKENS = {"delegation.token.secret.key": "token-secret"}


@pytest.fixture
def start_node(make_quorum, authority):
    def start(mechanism="PLAIN", settings=None):
        cluster = make_quorum(1, security=sasl_ssl(authority, mechanism), settings=settings)
        cluster.start()
        return cluster, cluster.write("ready")

    return start


def logs_in(node, login):
    return Endpoint(node.port, dataclasses.replace(node.credentials, login=login)).answers()


def new_password(user, password):
    salted = hashlib.pbkdf2_hmac("sha512", password.encode(), b"salt", 4096)
    salting = {"iterations": 4096, "salt": b"salt", "salted_password": salted}
    return {"name": user, "mechanism": 2, **salting}


def new_token(node, **request):
    token = node.ask("CreateDelegationToken", request)
    return token, Login(SCRAM, token["token_id"], base64.b64encode(token["hmac"]).decode(), True)


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256", SCRAM, "token"])
def test_kafkas_client_and_ours_log_in(start_node, agent, tmp_path, mechanism):
    cluster, node = start_node(SCRAM if mechanism == "token" else mechanism, TOKENS)
    login = new_token(node)[1] if mechanism == "token" else node.credentials.login
    for tool in (agent.tool, keelson):
        for password in (login.password, "bad-secret"):
            settings = dataclasses.replace(login, password=password).client_settings()
            file = write_properties(tmp_path / "c", cluster.security.client_settings() | settings)
            flags = ["--bootstrap-controller", node.address, "--command-config", file]
            output = tool("metadata-quorum", *flags, "describe", "--status")
            assert (output.status == 0) == (password == login.password), output
            assert password not in output.stdout + output.stderr


def test_a_token_ends_its_session_and_cannot_earn_another(start_node):
    _, node = start_node(SCRAM, TOKENS)
    token, login = new_token(node, max_lifetime_ms=600_000)
    with Credentials(node.credentials.tls).connect(node.port) as connection:
        assert 0 < login.perform(connection)["session_lifetime_ms"] <= 600_000
        refusal = connection.call("CreateDelegationToken", {})
        assert refusal["error_code"] == TOKEN_REQUEST_NOT_ALLOWED
    node.ask("ExpireDelegationToken", {"hmac": token["hmac"], "expiry_time_period_ms": -1})
    assert not logs_in(node, login)


@pytest.mark.parametrize("voters", [Voters.STATIC, Voters.INITIAL_CONTROLLERS])
def test_scram_works_from_the_first_start_and_after_a_full_stop(make_quorum, authority, voters):
    cluster = make_quorum(3, voters=voters, security=sasl_ssl(authority, SCRAM))
    cluster.start()
    cluster.leader().kill()
    cluster.write("after a failover")
    for node in cluster.controllers:
        node.kill()
    cluster.start()
    cluster.write("after a full stop")


def test_a_kafka_broker_logs_in_by_scram_again_and_again(make_quorum, authority):
    relogins = {"connections.max.reauth.ms": 2000}
    cluster = make_quorum(3, security=sasl_ssl(authority, SCRAM), settings=relogins)
    cluster.add_broker(SMALL_BROKER)
    cluster.start()
    time.sleep(4)  # Two sessions.
    create(cluster, "after-two-sessions")
    assert not any("Closing the connection" in node.log() for node in cluster.controllers)


@pytest.mark.parametrize("held_in", ["the log", "a log that Kafka wrote", "a snapshot"])
def test_first_credentials_stop_working_once_replaced(make_quorum, authority, held_in):
    settings = FREQUENT_SNAPSHOTS if held_in == "a snapshot" else {}
    cluster = make_quorum(3, security=sasl_ssl(authority, SCRAM), settings=settings)
    cluster.start()
    change = {
        "upsertions": [new_password("node", "newer")],
        "deletions": [{"name": "stranger", "mechanism": 2}],
    }
    node = cluster.write("ready")
    node.ask("AlterUserScramCredentials", change)
    newer = Login(SCRAM, "node", "newer")
    logins = [newer, Login(SCRAM, "node", "node-secret"), cluster.security.stranger.login]
    assert [logs_in(node, login) for login in logins] == [True, False, False]

    cluster.wait_until_caught_up()
    if held_in == "a snapshot":
        states(cluster, [node])
    for each in cluster.controllers:
        each.kill()
        each.configure({f"listener.name.controller.{SCRAM.lower()}.sasl.jaas.config": newer.jaas()})
    if held_in == "a log that Kafka wrote":  # It leaves no mark of what was committed.
        [marker] = node.metadata_folder.glob("keelson-committed*")
        marker.unlink()
    node.start()
    wait_for("the node to answer without a quorum", node.answers)
    assert [logs_in(node, login) for login in logins] == [True, False, False]
    cluster.start()


def test_controllers_own_user_is_deleted_only_once_they_have_another(make_quorum, authority):
    cluster = make_quorum(3, security=sasl_ssl(authority, SCRAM))
    cluster.start()

    def delete():
        change = {"deletions": [{"name": "node", "mechanism": 2}]}
        [result] = cluster.write("ready").ask("AlterUserScramCredentials", change)["results"]
        return result

    assert "Move every node to another user first" in delete()["error_message"]
    jaas = cluster.security.admin.login.jaas()
    for node in cluster.controllers:
        node.stop()
        node.configure({f"listener.name.controller.{SCRAM.lower()}.sasl.jaas.config": jaas})
        cluster.start()
    assert delete()["error_code"] == 0
    cluster.leader().kill()
    cluster.write("as the other user")


def test_a_login_by_a_password_that_was_replaced_meanwhile_ends_on_catching_up(
    make_quorum, authority
):
    cluster = make_quorum(3, security=sasl_ssl(authority, SCRAM))
    cluster.start()
    cluster.write("ready")
    cluster.wait_until_caught_up()
    leader, (away, other) = cluster.leader(), cluster.followers()
    away.kill()
    leader.ask("AlterUserScramCredentials", {"upsertions": [new_password("stranger", "newer")]})
    leader.kill()
    other.kill()
    away.start()
    wait_for("the node to answer without a quorum", away.answers)
    with away.connect() as unchanged, cluster.security.stranger.connect(away.port) as stale:
        cluster.start()
        wait_for("the change", lambda: logs_in(away, Login(SCRAM, "stranger", "newer")))
        unchanged.call("DescribeQuorum", DESCRIBE_QUORUM)
        with pytest.raises(CLOSED):
            stale.call("DescribeQuorum", DESCRIBE_QUORUM)


def test_a_session_must_be_renewed_as_the_same_user(start_node):
    cluster, node = start_node(settings={"connections.max.reauth.ms": 1500})
    with node.connect() as renewed, node.connect() as lapsed, node.connect() as changed:
        time.sleep(1.6)  # Until all three sessions have ended.
        assert node.credentials.login.perform(renewed)["session_lifetime_ms"] > 0
        assert renewed.call("DescribeQuorum", DESCRIBE_QUORUM)["error_code"] == 0
        with pytest.raises(CLOSED):
            lapsed.call("DescribeQuorum", DESCRIBE_QUORUM)
        with pytest.raises(PermissionError):
            cluster.security.stranger.login.perform(changed)
    assert '"User:admin" did not log in again' in node.log()


def test_a_session_without_an_end_cannot_change_hands(start_node):
    cluster, node = start_node()
    with cluster.security.stranger.connect(node.port) as connection:
        with pytest.raises(PermissionError) as refusal:
            node.credentials.login.perform(connection)
        assert refusal.value.errno == ILLEGAL_SASL_STATE
        assert connection.call("DescribeQuorum", DESCRIBE_QUORUM)["error_code"] != 0


def test_the_oldest_handshake_is_followed_by_bare_messages(start_node, authority):
    _, node = start_node()
    with Credentials(tls(authority)).connect(node.port) as connection:
        assert connection.call("SaslHandshake", {"mechanism": "PLAIN"}, 0)["error_code"] == 0
        connection.socket.sendall(framed(b"\0admin\0admin-secret"))
        assert connection.socket.recv(4) == bytes(4)
        assert connection.call("DescribeQuorum", DESCRIBE_QUORUM)["error_code"] == 0


def test_before_a_login_there_is_little_room_and_little_time(start_node, authority):
    _, node = start_node(settings={"socket.connection.setup.timeout.ms": 2000})
    stranger = Credentials(tls(authority))
    with stranger.connect(node.port) as greedy:
        greedy.socket.sendall(struct.pack(">i", 65_537))
        assert greedy.socket.recv(1) == b""
    assert "65537 bytes" in node.log()

    with node.connect() as admitted, stranger.connect(node.port) as dawdler:
        assert dawdler.call("ApiVersions", SOFTWARE)["finalized_features"] == []
        with pytest.raises(CLOSED):
            wait_for("the deadline", lambda: not dawdler.call("ApiVersions", SOFTWARE))
        large = SOFTWARE | {"client_software_name": "a" * 30_000, "cluster_id": None}
        assert admitted.call("ApiVersions", large)["finalized_features"]
        users = [{"name": f"{n:01000}"} for n in range(100)]
        assert admitted.call("DescribeUserScramCredentials", {"users": users})["results"]


def test_no_secret_is_described_or_logged(start_node):
    stray = {"ssl.keystore.pasword": "typo-secret", "MIIEvQsecretBADAN": ""}
    _, node = start_node(SCRAM, TOKENS | stray)
    resource = {"resource_type": BROKER_CONFIGS, "resource_name": "1"}
    [result] = node.ask("DescribeConfigs", {"resources": [resource], "include_synonyms": True})[
        "results"
    ]
    assert {"ssl.keystore.password", *TOKENS} <= {config["name"] for config in result["configs"]}
    for text in (repr(result), node.log()):
        assert not any(secret in text for secret in (STORE_PASSWORD, "-secret", "MIIEvQ"))
